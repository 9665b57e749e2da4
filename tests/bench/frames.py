"""Packs text as the recorder does, with libzstd: a process for each of a day's frames would take minutes."""
import ctypes

COMPRESSION_LEVEL, CHECKSUM_FLAG = 100, 201  # of ZSTD_cParameter

zstd = ctypes.CDLL("libzstd.so.1")
zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
zstd.ZSTD_compress2.restype = ctypes.c_size_t
context = ctypes.c_void_p(zstd.ZSTD_createCCtx())
zstd.ZSTD_CCtx_setParameter(context, COMPRESSION_LEVEL, 1)
zstd.ZSTD_CCtx_setParameter(context, CHECKSUM_FLAG, 1)


def pack(text: str) -> bytes:
    """Gives one frame, with its size and a checksum."""
    plain = text.encode()
    packed = ctypes.create_string_buffer(2 * len(plain) + 100)
    size = zstd.ZSTD_compress2(context, packed, ctypes.c_size_t(len(packed)), plain, ctypes.c_size_t(len(plain)))
    return packed.raw[:size]
