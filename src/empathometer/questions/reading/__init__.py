"""Reading a reply, in three steps.

`text` strips thinking and markup. `options` and `numbers` find every mention of a possible answer. `commitment`
decides which mention, if any, the reply commits to. In doubt there is no answer: a reply left unread is counted and
shown, whereas a misread one is a wrong number that looks right.
"""
