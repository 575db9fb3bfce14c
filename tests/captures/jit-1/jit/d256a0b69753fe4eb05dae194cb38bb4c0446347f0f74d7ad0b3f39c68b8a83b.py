import triton
import triton.language as tl


@triton.jit
def double(x, height, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    tl.static_assert(COLUMNS <= 512)
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    is_inside = (rows < height) & (columns < width)
    places = x + rows * width + columns
    tl.store(places, 2 * tl.load(places, is_inside), is_inside)
