/* pprof's profile.proto, in gzip. Each frame is one location, with those that it is inlined in. */
#include "cli/export/export.h"
#include "cli/output/visible.h"

#define ZLIB_CONST
#include <zlib.h>

/* Field numbers. Those of the smaller messages are given where they are written. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
};

struct encoder {
    UT_array profile;     /* what is yet to be compressed */
    struct map strings;   /* each one's index plus 1 */
    struct map functions; /* each one's ID, by function and file */
    struct map locations; /* likewise, by the innermost frame */
};

static void put_varint(UT_array *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *(uint8_t *)array_push(message) = (uint8_t)(value | 0x80);
    *(uint8_t *)array_push(message) = (uint8_t)value;
}

static void put_number(UT_array *message, uint64_t field, uint64_t value)
{
    put_varint(message, field << 3);
    put_varint(message, value);
}

static void put_bytes(UT_array *message, uint64_t field, const void *bytes, size_t size)
{
    put_varint(message, field << 3 | 2);
    put_varint(message, size);
    array_append(message, bytes, size);
}

/* Frees the inner one. */
static void put_message(UT_array *message, uint64_t field, UT_array inner)
{
    put_bytes(message, field, array_first(&inner), array_count(&inner));
    array_free(&inner);
}

static UT_array pair(uint64_t first_field, uint64_t first, uint64_t second_field, uint64_t second)
{
    UT_array message = ARRAY_OF(uint8_t);
    put_number(&message, first_field, first);
    put_number(&message, second_field, second);
    return message;
}

static uint64_t string_index(struct encoder *encoder, const char *text)
{
    uint64_t *index = map_get_text(&encoder->strings, text);
    if (*index == 0) {
        char *visible = visible_text(text);
        *index = map_count(&encoder->strings);
        put_bytes(&encoder->profile, PROFILE_STRING, visible, strlen(visible));
        free(visible);
    }
    return *index - 1;
}

/* A ValueType, or a Label with a text. */
static UT_array two_strings(struct encoder *encoder, const char *first, const char *second)
{
    uint64_t first_index = string_index(encoder, first);
    return pair(1, first_index, 2, string_index(encoder, second));
}

/* In pprof a file belongs to a function, so one with code from two files is two. */
static uint64_t function_id(struct encoder *encoder, const struct frame *frame)
{
    const void *key[] = {frame->function, frame->file};
    uint64_t *id = map_get(&encoder->functions, key, sizeof key);
    if (*id == 0) {
        *id = map_count(&encoder->functions);
        UT_array function = pair(1, *id, 2, string_index(encoder, frame->function->name));
        if (frame->file)
            put_number(&function, 4, string_index(encoder, frame->file->path));
        put_message(&encoder->profile, PROFILE_FUNCTION, function);
    }
    return *id;
}

static uint64_t location_id(struct encoder *encoder, const struct frame *innermost)
{
    uint64_t *id = map_get(&encoder->locations, &innermost, sizeof(void *));
    if (*id == 0) {
        *id = map_count(&encoder->locations);
        UT_array location = ARRAY_OF(uint8_t);
        put_number(&location, 1, *id);
        for (const struct frame *frame = innermost; frame; frame = frame->caller)
            put_message(&location, 4, pair(1, function_id(encoder, frame), 2, frame->line));
        put_message(&encoder->profile, PROFILE_LOCATION, location);
    }
    return *id;
}

static void put_sample(struct encoder *encoder, const struct stack *stack)
{
    UT_array scratch = ARRAY_OF(const struct frame *);
    const struct frame *const *frames = stack_frames(stack, &scratch);
    const struct process *process = stack->thread->process;
    UT_array sample = pair(2, stack->count, 2, (uint64_t)stack->amount);
    UT_array locations = ARRAY_OF(uint8_t);
    for (size_t i = 0; i < array_count(&scratch); i++) {
        if (i == 0 || !frames[i - 1]->caller)
            put_varint(&locations, location_id(encoder, frames[i]));
    }
    array_free(&scratch);
    put_message(&sample, 1, locations);
    put_message(&sample, 3, two_strings(encoder, "process", process->name));
    if (thread_role(stack->thread))
        put_message(&sample, 3, two_strings(encoder, "role", thread_role(stack->thread)));
    put_message(&sample, 3,
                pair(1, string_index(encoder, "pid"), 3, (uint64_t)id_number(process->life.id)));
    put_message(&sample, 3, pair(1, string_index(encoder, "tid"), 3, stack->thread->life.id));
    put_message(&encoder->profile, PROFILE_SAMPLE, sample);
}

static void start_gzip(z_stream *stream)
{
    enum {
        GZIP_WRAPPER = 16,
        ANY_SYSTEM = 255,
    };
    static gz_header header = {.os = ANY_SYSTEM}; /* zlib only reads it */
    if (deflateInit2(stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    deflateSetHeader(stream, &header);
}

/* Compresses the bytes, and empties the array. `flush` is Z_FINISH for the last. */
static void write_gzip(z_stream *stream, UT_array *bytes, int flush, FILE *out)
{
    uint8_t block[1 << 16];
    stream->next_in = array_first(bytes);
    stream->avail_in = (uInt)array_count(bytes);
    do {
        stream->next_out = block;
        stream->avail_out = sizeof block;
        deflate(stream, flush);
        fwrite(block, 1, sizeof block - stream->avail_out, out);
    } while (stream->avail_out == 0);
    array_truncate(bytes, 0);
}

bool export_pprof(struct input *input, FILE *out, struct error *error)
{
    struct profile *profile = input_profile(
        input, (struct profile_request){PROFILE_SAMPLES, true, .with_lines = true}, error);
    if (!profile)
        return false;
    struct encoder encoder = {ARRAY_OF(uint8_t), MAP_OF(uint64_t), MAP_OF(uint64_t),
                              MAP_OF(uint64_t)};
    string_index(&encoder, "");
    put_message(&encoder.profile, PROFILE_SAMPLE_TYPE, two_strings(&encoder, "samples", "count"));
    put_message(&encoder.profile, PROFILE_SAMPLE_TYPE,
                two_strings(&encoder, "weight", "nanoseconds"));
    put_message(&encoder.profile, PROFILE_PERIOD_TYPE, two_strings(&encoder, "cpu", "nanoseconds"));
    put_number(&encoder.profile, PROFILE_PERIOD, (uint64_t)input->summary->usage->sampler.interval);
    put_number(&encoder.profile, PROFILE_DURATION, (uint64_t)input->coverage.length);
    z_stream stream = {0};
    start_gzip(&stream);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        put_sample(&encoder, stack);
        write_gzip(&stream, &encoder.profile, Z_NO_FLUSH, out);
    }
    write_gzip(&stream, &encoder.profile, Z_FINISH, out);
    deflateEnd(&stream);
    array_free(&encoder.profile);
    map_free(&encoder.strings);
    map_free(&encoder.functions);
    map_free(&encoder.locations);
    return true;
}
