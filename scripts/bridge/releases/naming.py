"""What the names mean that Inductor gives to a kernel's arguments, variables and helpers."""

import re

# An axis is x, y or z, or is numbered: z0_ and z1_ beyond those, and r0_ and r1_ in a reduction.
AXIS = r"[xyz]|[rz]\d+_"
INDEX = re.compile(rf"({AXIS})index")
NUMEL = re.compile(rf"({AXIS})numel")
BLOCK = re.compile(r"([XYZ]|[RZ]\d+_)BLOCK(_\d+)?")  # a combo kernel numbers those of its parts

# The columns of kernel_metadata, and the sizes that multiply to each.
NUMEL_COLUMNS = {"xnumel": "xnumel", "ynumel": "ynumel", "rnumel": r"r\d+_numel"}

WORKSPACE = re.compile(r"(ws|sem)_ptr\d*")
RESULT = re.compile(r"out_ptr\d*")
REUSED = re.compile(r"in_out_ptr\d*")
SEED_OFFSET = re.compile(r"load_seed_offset\d*")

# The module of Inductor's own Triton functions. They only read the tensors that they are given.
HELPERS = "triton_helpers"
ARITHMETIC_HELPERS = {"div_floor_integer": "//", "remainder_integer": "%"}
VARIANCE_HELPERS = ("welford", "welford_combine")  # of one or two triples: mean, squares, count
SUMMING_HELPERS = ("welford", "online_softmax_reduce")

# The variables of a matmul or a convolution whose product is half of its flops.
PRODUCTS = (
    ("M", "N", "K"),
    ("BATCH", "OUT_C", "OUT_H", "OUT_W", "IN_C", "KERNEL_H", "KERNEL_W"),
    ("z0_numel", "ynumel", "xnumel", "r0_numel"),  # a matmul that Inductor wrote as a reduction
    ("znumel", "ynumel", "xnumel", "r0_numel"),
    ("ynumel", "xnumel", "r0_numel"),
)
BATCH_STRIDE, GROUPS = "stride_aq", "GROUPS"

# FlexAttention's tensors.
QUERIES, VALUES, QUERY_GRADIENTS = "arg_Q", "arg_V", "arg_DQ"
BLOCK_LIST = re.compile(r"arg_(FULL_)?(KV|Q)_IDX")


def block_counts(block_list: str) -> str:
    """The tensor that says how many entries of each row of a list of blocks are used."""
    return block_list.replace("IDX", "NUM_BLKS")


def numel_of(axis: str, part: int | None = None) -> str:
    """A part of a combo kernel takes a symbolic size as an argument with the part's number."""
    return f"{axis}numel" if part is None else f"{axis}numel_{part}"
