"""The bare encoder as transformers runs it by default: fp32, on padded rows."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, BatchEncoding

from tcda_pyg import Conversation
from tcda_pyg.core.trees import threads


class Yardstick:
    def __init__(self, encoder: str, device: torch.device) -> None:
        self.device = device
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        self.model = AutoModel.from_pretrained(encoder, dtype=torch.float32).to(device)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=1e-5)

    def pad_threads(self, conversations: Sequence[Conversation]) -> BatchEncoding:
        """Lay out each thread as the paper does, each post between two markers."""
        rows = []
        for conversation in conversations:
            posts = self.tokenizer([u.text.lower() for u in conversation.utterances]).input_ids
            rows += [
                [id for i in thread for id in posts[i]] for thread in threads(conversation.parents)
            ]
        return self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")

    def step(self, batch: BatchEncoding) -> None:
        self.model.train()(**batch.to(self.device)).last_hidden_state.square().mean().backward()
        self.optimizer.step()
        self.optimizer.zero_grad()

    @torch.inference_mode()
    def forward(self, batch: BatchEncoding) -> Tensor:
        return self.model.eval()(**batch.to(self.device)).last_hidden_state
