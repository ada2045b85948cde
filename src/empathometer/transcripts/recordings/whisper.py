"""Whisper, through transformers: the language and the words of up to 30 seconds of sound."""

import zlib
from functools import lru_cache
from typing import Any

import torch
import transformers
from transformers.models.whisper.tokenization_whisper import LANGUAGES

from empathometer.transcripts.recordings.sizes import SIZES
from empathometer.transcripts.recordings.sound import RATE, Floats

MAX_NO_SPEECH = 0.6  # As in OpenAI's own decoder, like the next.
MAX_COMPRESSION = 2.4  # Text that compresses better is a phrase repeated without end.
TOKENS_A_SECOND, SPARE_TOKENS = 8, 12


class Whisper:
    def __init__(self, size: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        (folder,) = {SIZES[size].fetch(name).parent for name in SIZES[size].checksums}
        builder: Any = transformers.WhisperForConditionalGeneration
        self.processor: Any = transformers.WhisperProcessor.from_pretrained(folder)
        self.network = builder.from_pretrained(folder, dtype=torch.float32).eval()
        self.network.to("cuda" if torch.cuda.is_available() else "cpu")
        self.settings = self.network.generation_config

    @torch.inference_mode()
    def languages(self, samples: Floats) -> dict[str, float]:
        """Each language's probability, by its English name. Empty if there is no speech."""
        logits = self._opening(self._encoded(samples))
        if logits is None:
            return {}
        tokens = self.settings.lang_to_id
        shares = logits[list(tokens.values())].softmax(0).tolist()
        return {LANGUAGES[token.strip("<|>")].title(): share for token, share in zip(tokens, shares, strict=True)}

    @torch.inference_mode()
    def words(self, samples: Floats) -> str:
        """What is said, taken as English. Empty if there is no speech."""
        encoded = self._encoded(samples)
        if self._opening(encoded) is None:
            return ""
        limit = SPARE_TOKENS + TOKENS_A_SECOND * len(samples) // RATE
        text = self._decoded(encoded, max_new_tokens=limit)
        if len(text.encode()) > MAX_COMPRESSION * len(zlib.compress(text.encode())):
            return self._decoded(encoded, max_new_tokens=limit, no_repeat_ngram_size=3)
        return text

    def _encoded(self, samples: Floats) -> Any:
        features = self.processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        return self.network.model.encoder(features.to(self.network.device))

    def _opening(self, encoded: Any) -> Any:
        """The logits of the first token, which names the language, or None if it says that nobody speaks."""
        start = torch.tensor([[self.settings.decoder_start_token_id]], device=self.network.device)
        logits = self.network(encoder_outputs=encoded, decoder_input_ids=start).logits[0, 0]
        no_speech = self.settings.no_timestamps_token_id - 1
        return None if logits.softmax(0)[no_speech] > MAX_NO_SPEECH else logits

    def _decoded(self, encoded: Any, **options: int) -> str:
        tokens = self.network.generate(encoder_outputs=encoded, language="en", task="transcribe", **options)
        return " ".join(self.processor.decode(tokens[0], skip_special_tokens=True).split())


load = lru_cache(maxsize=1)(Whisper)
