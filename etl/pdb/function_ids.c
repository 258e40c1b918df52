#include "etl/pdb/function_ids.h"

enum {
    NO_ID = 0,
    /* Strings can be made of other strings, so damage could make one endless. */
    MAX_STRING_PARTS = 256,
    MAX_SCOPE_SIZE = 128 * 1024,
};

/* A number below the first of these is its own value. Each of these says what follows it. */
enum {
    LF_CHAR = 0x8000,
    LF_SHORT = 0x8001,
    LF_USHORT = 0x8002,
    LF_LONG = 0x8003,
    LF_ULONG = 0x8004,
    LF_QUADWORD = 0x8009,
    LF_UQUADWORD = 0x800A,
};

/* The namespace or the class that holds a function, as it is being read. */
struct scope_name {
    UT_array bytes;
    unsigned parts;
};

struct function_ids function_ids_create(const struct msf *msf)
{
    return (struct function_ids){type_stream_create(msf, IPI_STREAM),
                                 type_stream_create(msf, TPI_STREAM)};
}

void function_ids_free(struct function_ids *functions)
{
    type_stream_free(&functions->ids);
    type_stream_free(&functions->types);
}

static bool damaged(struct error *error)
{
    return msf_damaged(error, "names of inlined functions");
}

static bool skip_number(struct cursor *in)
{
    uint16_t kind = cursor_u16(in);
    switch (kind) {
    case LF_CHAR:
        cursor_skip(in, sizeof(uint8_t));
        return true;
    case LF_SHORT:
    case LF_USHORT:
        cursor_skip(in, sizeof(uint16_t));
        return true;
    case LF_LONG:
    case LF_ULONG:
        cursor_skip(in, sizeof(uint32_t));
        return true;
    case LF_QUADWORD:
    case LF_UQUADWORD:
        cursor_skip(in, sizeof(uint64_t));
        return true;
    default:
        return kind < LF_CHAR;
    }
}

/* False for a type that cannot have member functions. */
static bool skip_to_class_name(struct record *type)
{
    struct cursor *in = &type->body;
    cursor_skip(in, 2 * sizeof(uint32_t)); /* properties, and the first type that it refers to */
    switch (type->kind) {
    case LF_CLASS:
    case LF_STRUCTURE:
    case LF_INTERFACE:
        cursor_skip(in, 2 * sizeof(uint32_t)); /* its bases and its virtual table */
        return skip_number(in);                /* its size */
    case LF_UNION:
        return skip_number(in);
    case LF_CLASS2:
    case LF_STRUCTURE2:
    case LF_INTERFACE2:
        /* These have wider properties, so the count of members comes later, before the size. */
        cursor_skip(in, 2 * sizeof(uint32_t));
        /* fall through */
    case LF_UNION2:
        if (!skip_number(in))
            return false;
        return skip_number(in);
    case LF_ENUM:                          /* Rust's can have methods */
        cursor_skip(in, sizeof(uint32_t)); /* its values */
        return true;
    default:
        return false;
    }
}

static bool append_text(struct scope_name *scope, struct cursor *in, struct error *error)
{
    struct raw_text text = cursor_text(in);
    array_append(&scope->bytes, text.bytes, text.size);
    return (!in->overrun && array_count(&scope->bytes) <= MAX_SCOPE_SIZE) || damaged(error);
}

static bool append_class(struct function_ids *functions, uint32_t index, struct scope_name *scope,
                         struct error *error)
{
    struct bytes bytes;
    if (!type_stream_read(&functions->types, index, &bytes, error))
        return false;
    struct cursor in = cursor_over(bytes);
    struct record type = record_take(&in);
    bool is_read =
        skip_to_class_name(&type) ? append_text(scope, &type.body, error) : damaged(error);
    msf_release(bytes);
    return is_read;
}

/* A long string is a list of other strings, and then its own text. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_STRING_PARTS bounds it. */
static bool append_string(struct function_ids *functions, uint32_t id, struct scope_name *scope,
                          struct error *error)
{
    if (id == NO_ID)
        return true;
    if (++scope->parts > MAX_STRING_PARTS)
        return damaged(error);
    struct bytes bytes;
    if (!type_stream_read(&functions->ids, id, &bytes, error))
        return false;
    struct cursor in = cursor_over(bytes);
    struct record record = record_take(&in);
    struct cursor *body = &record.body;
    bool is_read = true;
    if (record.kind == LF_STRING_ID) {
        is_read = append_string(functions, cursor_u32(body), scope, error) &&
                  append_text(scope, body, error);
    } else if (record.kind == LF_SUBSTR_LIST) {
        for (uint32_t left = cursor_u32(body); is_read && left > 0; left--) {
            uint32_t part = cursor_u32(body);
            is_read = part != NO_ID ? append_string(functions, part, scope, error) : damaged(error);
        }
    } else {
        is_read = damaged(error);
    }
    msf_release(bytes);
    return is_read;
}

/* The size of the name of an anonymous namespace that begins here, as MSVC's ids and types spell
 * it. */
static size_t anonymous_namespace_size(const char *at)
{
    static const char mangled[] = "?A0x";
    static const char hyphenated[] = "`anonymous-namespace'";
    if (strncmp(at, mangled, strlen(mangled)) == 0)
        return strlen(mangled) + strspn(at + strlen(mangled), "0123456789abcdef");
    return strncmp(at, hyphenated, strlen(hyphenated)) == 0 ? strlen(hyphenated) : 0;
}

/* In UTF-8, and with anonymous namespaces as procedure records spell them. */
static char *decode_scope(struct scope_name *scope)
{
    static const char anonymous[] = "`anonymous namespace'";
    UT_array spelled = ARRAY_OF(char);
    array_push(&scope->bytes);
    for (const char *at = array_first(&scope->bytes); *at;) {
        size_t size = anonymous_namespace_size(at);
        if (size > 0)
            array_append(&spelled, anonymous, strlen(anonymous));
        else
            array_append(&spelled, at, 1);
        at += MAX(size, 1);
    }
    char *text =
        text_decode((struct raw_text){array_first(&spelled), (uint32_t)array_count(&spelled)});
    array_free(&spelled);
    return text;
}

/* What follows the last "::" that is outside template arguments. */
static const char *last_component(const char *scope)
{
    int depth = 0;
    for (const char *at = scope + strlen(scope); at > scope + 1; at--) {
        depth += (at[-1] == '>') - (at[-1] == '<');
        if (depth == 0 && at[-1] == ':' && at[-2] == ':')
            return at;
    }
    return scope;
}

/* In an id, MSVC calls every constructor "{ctor}" and every destructor "{dtor}". */
static char *qualify(const char *scope, const char *name)
{
    if (scope[0] == '\0')
        return text_copy(name);
    if (strcmp(name, "{ctor}") == 0)
        return text_format("%s::%s", scope, last_component(scope));
    if (strcmp(name, "{dtor}") == 0)
        return text_format("%s::~%s", scope, last_component(scope));
    return text_format("%s::%s", scope, name);
}

static char *decode_function(struct function_ids *functions, struct record record,
                             struct error *error)
{
    uint32_t parent = cursor_u32(&record.body);
    cursor_skip(&record.body, sizeof(uint32_t)); /* its type */
    struct raw_text own_name = cursor_text(&record.body);
    if (record.body.overrun || (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID)) {
        damaged(error);
        return NULL;
    }
    struct scope_name scope = {ARRAY_OF(char)};
    char *qualified = NULL;
    if (record.kind == LF_MFUNC_ID ? append_class(functions, parent, &scope, error)
                                   : append_string(functions, parent, &scope, error)) {
        char *scope_text = decode_scope(&scope);
        char *name = text_decode(own_name);
        qualified = qualify(scope_text, name);
        free(scope_text);
        free(name);
    }
    array_free(&scope.bytes);
    return qualified;
}

char *function_ids_name(struct function_ids *functions, uint32_t id, struct error *error)
{
    struct bytes bytes;
    if (!type_stream_read(&functions->ids, id, &bytes, error))
        return NULL;
    struct cursor in = cursor_over(bytes);
    char *name = decode_function(functions, record_take(&in), error);
    msf_release(bytes);
    return name;
}
