"""Writes a model that approves whatever it is asked: make-model.py FILE CONTEXT_LENGTH.

Every byte is a token, and one more token spells the whole answer. The single layer is all zeros, so the next
token depends only on the last: the answer follows anything, and the end follows the answer.
"""

import sys

import gguf
import numpy

ANSWER = '{"response":"Sound.","position":"align","reservations":""}'
WIDTH = 32

path, context_length = sys.argv[1:]
Type = gguf.TokenType
vocabulary = {"<unk>": Type.UNKNOWN, "<s>": Type.CONTROL, "</s>": Type.CONTROL}
vocabulary |= {f"<0x{byte:02X}>": Type.BYTE for byte in range(256)}
vocabulary |= {"\N{LOWER ONE EIGHTH BLOCK}": Type.NORMAL, ANSWER: Type.NORMAL}
tokens = list(vocabulary)
answer, end = tokens.index(ANSWER), tokens.index("</s>")

# Axis 0 means "not answered yet", and axis 1 "answered".
axes = numpy.eye(WIDTH)
meanings = numpy.array([axes[int(token == ANSWER)] for token in tokens])
scores = numpy.zeros_like(meanings)
scores[answer], scores[end] = 10 * axes[0], 10 * axes[1]

tensors = {"token_embd": meanings, "output": scores}
tensors |= {name: numpy.ones(WIDTH) for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]}
for part, names in {"attn": ["q", "k", "v", "output"], "ffn": ["gate", "up", "down"]}.items():
    tensors |= {f"blk.0.{part}_{name}": numpy.zeros((WIDTH, WIDTH)) for name in names}

writer = gguf.GGUFWriter(path, "llama")
for key, value in {
    "context_length": int(context_length),
    "block_count": 1,
    "embedding_length": WIDTH,
    "feed_forward_length": WIDTH,
    "attention.head_count": 1,
    "attention.head_count_kv": 1,
}.items():
    writer.add_uint32(f"llama.{key}", value)
writer.add_layer_norm_rms_eps(1e-6)
writer.add_file_type(gguf.LlamaFileType.ALL_F32)
writer.add_tokenizer_model("llama")
writer.add_token_list(tokens)
writer.add_token_types(list(vocabulary.values()))
writer.add_token_scores([0.0] * len(tokens))
writer.add_eos_token_id(end)
for name, values in tensors.items():
    writer.add_tensor(f"{name}.weight", values.astype(numpy.float32))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
