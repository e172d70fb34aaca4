import torch


def tiny_whisper(folder, seed):
    """With random weights."""
    from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperModel

    torch.manual_seed(seed)
    sizes = {
        f"{part}_{name}": n
        for part in ("encoder", "decoder")
        for name, n in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 16))
    }
    WhisperModel(WhisperConfig(d_model=16, **sizes)).save_pretrained(folder)
    WhisperFeatureExtractor().save_pretrained(folder)
    return folder
