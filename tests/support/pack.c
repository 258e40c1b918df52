#include "tests/support/pack.h"

#include "tests/support/test.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <zlib.h>

const char *pack(const char *name, const char *format, const struct member *members, size_t count)
{
    const char *path = scratch_path(name);
    struct archive *archive = archive_write_new();
    assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
    archive_write_set_options(archive, "compression-level=1");
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (size_t i = 0; i < count; i++) {
        struct bytes bytes =
            members[i].path ? read_file(members[i].path) : (struct bytes){(const uint8_t *)"", 0};
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members[i].name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)bytes.size);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        assert_int_equal(archive_write_data(archive, bytes.data, bytes.size), bytes.size);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return path;
}

enum {
    CAB_BLOCK_SIZE = 32768
};

static void put_number(FILE *out, size_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fputc((int)(value >> 8 * i & 0xFF), out);
}

static void put_block_header(FILE *out, size_t stored_size, size_t plain_size)
{
    put_number(out, 0, 4); /* no checksum */
    put_number(out, stored_size, 2);
    put_number(out, plain_size, 2);
}

/* "CK" and a raw deflate stream, which is zlib's without its first 2 bytes and its last 4. */
static void put_mszip_block(FILE *out, struct bytes plain)
{
    uint8_t packed[2 * CAB_BLOCK_SIZE];
    uLongf size = sizeof packed;
    assert_int_equal(compress(packed, &size, plain.data, plain.size), Z_OK);
    packed[0] = 'C';
    packed[1] = 'K';
    put_block_header(out, size - 4, plain.size);
    fwrite(packed, 1, size - 4, out);
}

/* The whole content is one LZX block of the uncompressed kind, whose header comes first. */
static void put_lzx_block(FILE *out, struct bytes plain, bool is_first, size_t total_size)
{
    put_block_header(out, plain.size + (is_first ? 16 : 0), plain.size);
    if (is_first) {
        size_t bits = (size_t)3 << 28 | total_size << 4;
        put_number(out, bits >> 16, 2);
        put_number(out, bits, 2);
        for (int recent_offset = 0; recent_offset < 3; recent_offset++)
            put_number(out, 1, 4);
    }
    fwrite(plain.data, 1, plain.size, out);
}

struct bytes as_cab(struct bytes content, enum cab_method method)
{
    enum {
        FILES_AT = 36 + 8,
        SIZE_AT = 8,
        LZX_WINDOW_BITS = 16,
    };
    static const char name[] = "image.pdb";
    const char *path = scratch_path("packed.cab");
    FILE *out = fopen(path, "wb");
    fputs("MSCF", out);
    /* clang-format off */
    const size_t fields[][2] = {
        /* The header, whose size is filled in last: version 1.3, with one folder and one file. */
        {0, 4}, {0, 4}, {0, 4}, {FILES_AT, 4}, {0, 4}, {0x0103, 2}, {1, 2}, {1, 2}, {0, 6},
        /* The folder: where its blocks start, their number, and the method. */
        {FILES_AT + 16 + sizeof name, 4}, {(content.size + CAB_BLOCK_SIZE - 1) / CAB_BLOCK_SIZE, 2},
        {method == CAB_LZX ? LZX_WINDOW_BITS << 8 | CAB_LZX : method, 2},
        /* The file: its size, its place, and its date and attributes. */
        {content.size, 4}, {0, 6}, {0, 6},
    };
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_number(out, fields[i][0], fields[i][1]);
    fwrite(name, 1, sizeof name, out);
    for (size_t done = 0; done < content.size; done += CAB_BLOCK_SIZE) {
        struct bytes plain = {content.data + done, MIN(CAB_BLOCK_SIZE, content.size - done)};
        if (method == CAB_MSZIP)
            put_mszip_block(out, plain);
        else
            put_lzx_block(out, plain, done == 0, content.size);
    }
    size_t size = (size_t)ftell(out);
    fseek(out, SIZE_AT, SEEK_SET);
    put_number(out, size, 4);
    fclose(out);
    return read_file(path);
}
