/* The three decompressors of Microsoft's [MS-XCA], which ETL buffers use. */
#pragma once

#include "etl/cursor.h"

/*
 * Each fills `out` from `input`, and returns how many bytes it produced. That is less than
 * `out_size` if the input ends early or is malformed; for input that is only cut short, the bytes
 * produced are right. Nothing outside `input` and the `out_size` bytes is touched.
 */
typedef size_t decompressor(struct bytes input, uint8_t *out, size_t out_size);

decompressor xpress_decompress;
decompressor lznt1_decompress;
decompressor xpress_huffman_decompress;
