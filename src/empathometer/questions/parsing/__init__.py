"""Reading a reply, in three steps.

`text` strips thinking and markup, and has `structured` unpack JSON. `options` and `numbers` find every mention of a
possible answer. `extract` decides by `cues` and `refusals` which mention, if any, the reply commits to. `named` reads
several named ratings. In doubt there is no answer: a reply left unread is counted and shown, whereas a misread one is a
wrong number that looks right.
"""
