"""The shape of the network, which training and reading must agree on."""

from pathlib import Path

from empathometer.assessor.labels import DETAILS, HARMS

WEIGHTS = Path(__file__).with_name("weights.safetensors")

LAYERS = 10  # The first of DeBERTa's twelve.
ADAPTED = range(3, LAYERS)  # The layers that training changes, by low-rank adapters (Hu et al. 2022).
WIDTH, HEADS, EPSILON = 768, 12, 1e-7
LINEAR = {  # A layer's matrices, and the names that DeBERTa saves them under.
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
NORMS = {"first_norm": "attention.output.LayerNorm", "second_norm": "output.LayerNorm"}

# Each output is a linear function of the mean of some tokens: a sentence's, a reply's or the message's.
OF_A_SENTENCE = {"detail": len(DETAILS), "harmful": 1, "harm": len(HARMS), "prominence": 1}
OF_A_REPLY = {"empathy": 1, "specificity": 1}
OF_A_MESSAGE = {"risk": 1}
OUTPUTS = OF_A_SENTENCE | OF_A_REPLY | OF_A_MESSAGE
