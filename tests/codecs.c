/* The three decompressors, against libfwnt's and wimlib's. */
#include "etl/codec/codec.h"
#include "testdata/compress.h"
#include "testdata/random.h"
#include "tests/support/traces.h"

#include <libfwnt.h>
#include <wimlib.h>

enum {
    LARGEST = 200 * 1000
};

static const struct codec {
    enum sim_codec number;
    decompressor *ours;
    int (*theirs)(const uint8_t *, size_t, uint8_t *, size_t *, libfwnt_error_t **);
} codecs[] = {
    {CODEC_XPRESS, xpress_decompress, libfwnt_lzxpress_decompress},
    {CODEC_LZNT1, lznt1_decompress, libfwnt_lznt1_decompress},
    {CODEC_HUFFMAN, xpress_huffman_decompress, libfwnt_lzxpress_huffman_decompress},
};

static uint8_t plain[LARGEST];
static uint8_t packed[2 * LARGEST + 1024];

/* Noise, and copies of every length and distance. */
static size_t make_plain(uint64_t *random, size_t largest)
{
    size_t size = (size_t)random_between(random, 300, (int64_t)largest);
    for (size_t at = 0; at < size;) {
        size_t length = (size_t)random_between(random, 1, 2 << random_between(random, 0, 11));
        size_t distance = (size_t)random_between(random, 0, 2 << random_between(random, 0, 14));
        for (size_t end = MIN(at + length, size); at < end; at++)
            plain[at] =
                distance && distance <= at ? plain[at - distance] : (uint8_t)random_bits(random);
    }
    return size;
}

/* Blocks of exactly the right size let the sanitizer see any step outside them. */
static size_t matching_output(decompressor *decompress, size_t packed_size, size_t size,
                              bool is_sound)
{
    uint8_t *in = memcpy(memory_alloc(MAX(packed_size, 1), 1), packed, packed_size);
    uint8_t *out = memory_alloc(size, 1);
    size_t produced = decompress((struct bytes){in, packed_size}, out, size);
    assert_true(produced <= size);
    assert_true(!is_sound || memcmp(out, plain, produced) == 0);
    free(in);
    free(out);
    return produced;
}

TEST(agrees_with_libfwnt)
{
    static uint8_t theirs[LARGEST];
    for (uint64_t seed = 0; seed < 60 * COUNT_OF(codecs); seed++) {
        const struct codec *codec = &codecs[seed % COUNT_OF(codecs)];
        uint64_t random = seed;
        size_t size = make_plain(&random, LARGEST);
        size_t packed_size = compress_bytes(codec->number, plain, size, packed);
        size_t their_size = size;
        assert_int_equal(codec->theirs(packed, packed_size, theirs, &their_size, NULL), 1);
        assert_int_equal(their_size, size);
        assert_true(memcmp(theirs, plain, size) == 0);
        assert_int_equal(matching_output(codec->ours, packed_size, size, true), size);
    }
}

TEST(reads_what_wimlib_compresses)
{
    struct wimlib_compressor *compressor;
    size_t checked = 0;
    assert_int_equal(
        wimlib_create_compressor(WIMLIB_COMPRESSION_TYPE_XPRESS, 65536, 0, &compressor), 0);
    for (uint64_t seed = 0; seed < 100; seed++) {
        uint64_t random = seed;
        size_t size = make_plain(&random, 65536);
        size_t packed_size = wimlib_compress(plain, size, packed, sizeof packed, compressor);
        if (packed_size > 0)
            checked += matching_output(xpress_huffman_decompress, packed_size, size, true) == size;
    }
    wimlib_free_compressor(compressor);
    assert_int_equal(checked, 100);
}

TEST(cut_input_gives_only_right_bytes)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        uint64_t random = 5;
        size_t size = make_plain(&random, 12000);
        size_t packed_size = compress_bytes(codecs[i].number, plain, size, packed);
        size_t before = 0;
        for (size_t cut = 0; cut <= packed_size; cut++) {
            size_t produced = matching_output(codecs[i].ours, cut, size, true);
            assert_true(produced >= before);
            before = produced;
        }
        assert_int_equal(before, size);
        assert_int_equal(matching_output(codecs[i].ours, packed_size, size / 2, true), size / 2);
    }
}

TEST(damaged_input_stays_within_its_buffers)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        const struct codec *codec = &codecs[seed % COUNT_OF(codecs)];
        uint64_t random = seed;
        size_t size = make_plain(&random, 9000);
        size_t packed_size = compress_bytes(codec->number, plain, size, packed);
        for (int i = 0; i < 3; i++)
            packed[random_bits(&random) % packed_size] ^= (uint8_t)(seed | 1);
        matching_output(codec->ours, packed_size, size, false);
    }
}

RUN_CASES(CASE(agrees_with_libfwnt), CASE(reads_what_wimlib_compresses),
          CASE(cut_input_gives_only_right_bytes), CASE(damaged_input_stays_within_its_buffers))
