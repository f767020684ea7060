from dataclasses import dataclass

from tcda_pyg.core.settings import Config, setting


@dataclass(frozen=True, kw_only=True)
class EncoderConfig(Config):
    name: str = setting(
        "FacebookAI/roberta-base", "A Hugging Face encoder, by name or folder.", flag="encoder"
    )
    revision: str | None = setting(None, "The encoder's revision on the hub.")
    layers: int = setting(
        0,
        "Keep only this many bottom layers, for a faster model; 0 keeps all.",
        flag="encoder_layers",
        least=0,
    )
    frozen_layers: int = setting(
        0, "How many bottom layers, with the embeddings, stay as pretrained.", least=0
    )
    adapter_rank: int = setting(
        0, "Train low-rank adapters of this rank; 0 trains the layers in full.", least=0
    )
    dropout: float = setting(
        0.1, "The dropout on the encoder's hidden states.", flag="encoder_dropout", least=0, below=1
    )
    attention_dropout: float = setting(
        0.0, "The dropout on the encoder's attention. It slows a CPU down.", least=0, below=1
    )
    word_spaces: bool = setting(
        True,
        "Tokenise each word with a space before it. Without, RoBERTa cuts words finer, so that "
        "fewer of the grid's labels collide.",
    )
    chinese_words: bool = setting(
        False,
        "Tokenise Chinese as running text, not character by character, as XLM-RoBERTa needs. A "
        "span then takes in all of each piece that it touches.",
    )
