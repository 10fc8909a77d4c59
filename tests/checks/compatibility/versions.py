import pydantic


def from_pydantic_2_14(*cases):
    """Earlier versions hide these types behind functions, which makes the verdict unknown."""
    return cases if tuple(map(int, pydantic.VERSION.split(".")[:2])) >= (2, 14) else ()
