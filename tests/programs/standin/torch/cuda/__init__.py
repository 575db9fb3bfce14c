from . import graphs  # noqa: F401


def is_current_stream_capturing():
    return False
