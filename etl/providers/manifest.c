#include "etl/providers/manifest.h"

#include "base/map.h"
#include "base/transcode.h"

#include <libxml/parser.h>

enum {
    /* Some versions of libxml2 take quadratic time over one tag's attributes. */
    MAX_TAG_SIZE = 16 * 1024
};

struct event_manifest {
    xmlDoc *document;
    const xmlNode *provider;
    struct map events;    /* const xmlNode *, by event_number() */
    struct map templates; /* const xmlNode *, by name */
};

static uint64_t event_number(uint64_t id, uint64_t version)
{
    return id << 8 | version;
}

/* "" if it is absent. Without a DTD, a value is always a single text node. */
static const char *attribute(const xmlNode *node, const char *name)
{
    const xmlAttr *found = xmlHasProp(node, (const xmlChar *)name);
    return found && found->children && found->children->content
               ? (const char *)found->children->content
               : "";
}

static char *name_in(const xmlNode *node, const char *name)
{
    return schema_name(text_as_raw(attribute(node, name)));
}

/* The first element with this name among `node` and its later siblings, or NULL. */
static const xmlNode *next_named(const xmlNode *node, const char *name)
{
    while (node && (node->type != XML_ELEMENT_NODE || strcmp((const char *)node->name, name) != 0))
        node = node->next;
    return node;
}

static const xmlNode *child_named(const xmlNode *parent, const char *name)
{
    return parent ? next_named(parent->children, name) : NULL;
}

static bool has_long_tag(struct bytes xml)
{
    size_t length = 0;
    for (struct cursor in = cursor_over(xml); in.left > 0 && length <= MAX_TAG_SIZE;)
        length = cursor_u8(&in) == '<' ? 0 : length + 1;
    return length > MAX_TAG_SIZE;
}

static void index_events(struct event_manifest *manifest)
{
    for (const xmlNode *event = child_named(child_named(manifest->provider, "events"), "event");
         event; event = next_named(event->next, "event")) {
        uint64_t number = event_number(strtoul(attribute(event, "value"), NULL, 0),
                                       strtoul(attribute(event, "version"), NULL, 0));
        *(const xmlNode **)map_get(&manifest->events, &number, sizeof number) = event;
    }
    for (const xmlNode *fields =
             child_named(child_named(manifest->provider, "templates"), "template");
         fields; fields = next_named(fields->next, "template"))
        *(const xmlNode **)map_get_text(&manifest->templates, attribute(fields, "tid")) = fields;
}

struct event_manifest *event_manifest_parse(struct bytes xml)
{
    if (xml.size == 0 || has_long_tag(xml))
        return NULL;
    transcode_mute_errors();
    xmlDoc *document = xmlReadMemory((const char *)xml.data, (int)xml.size, NULL, "UTF-8",
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                         XML_PARSE_NOBLANKS);
    const xmlNode *root = document && !document->intSubset ? xmlDocGetRootElement(document) : NULL;
    const xmlNode *provider =
        child_named(child_named(child_named(root, "instrumentation"), "events"), "provider");
    if (!provider) {
        xmlFreeDoc(document);
        return NULL;
    }
    struct event_manifest *manifest = NEW(struct event_manifest, document, provider,
                                          MAP_OF(const xmlNode *), MAP_OF(const xmlNode *));
    index_events(manifest);
    return manifest;
}

void event_manifest_free(struct event_manifest *manifest)
{
    if (!manifest)
        return;
    xmlFreeDoc(manifest->document);
    map_free(&manifest->events);
    map_free(&manifest->templates);
    free(manifest);
}

char *event_manifest_provider(const struct event_manifest *manifest)
{
    return name_in(manifest->provider, "name");
}

/* A "count" or a "length" is a number, or the name of an earlier field. False if it is neither. */
static bool read_extent(const char *text, const struct schema *schema, struct field_extent *extent)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (!*end) {
        *extent = (struct field_extent){*text ? EXTENT_FIXED : EXTENT_NONE, (uint16_t)number};
        return number <= UINT16_MAX;
    }
    for (size_t i = 0; i < array_count(&schema->fields); i++) {
        *extent = (struct field_extent){EXTENT_IN_FIELD, (uint16_t)i};
        if (strcmp(((const struct field *)array_at(&schema->fields, i))->name, text) == 0)
            return true;
    }
    return false;
}

static enum field_format format_of(const char *out_type)
{
    if (strncmp(out_type, "win:HexInt", strlen("win:HexInt")) == 0)
        return SHOW_HEX;
    int place = text_index_in("xs:boolean|xs:string|win:Port|win:IPv4", out_type);
    return place < 0 ? SHOW_NUMBER : (enum field_format)(SHOW_BOOLEAN + place);
}

static struct field read_field(const xmlNode *data, const struct schema *schema)
{
    /* In the order of enum field_type, from FIELD_UTF16. */
    static const char types[] =
        "win:UnicodeString|win:AnsiString|win:Int8|win:UInt8|win:Int16|win:UInt16|win:Int32|"
        "win:UInt32|win:Int64|win:UInt64|win:Float|win:Double|win:Boolean|win:Binary|win:GUID|"
        "win:Pointer|win:FILETIME|win:SYSTEMTIME|win:SID|win:HexInt32|win:HexInt64";
    struct field field = {name_in(data, "name"),
                          (enum field_type)(text_index_in(types, attribute(data, "inType")) + 1),
                          format_of(attribute(data, "outType"))};
    if (!read_extent(attribute(data, "count"), schema, &field.count) ||
        !read_extent(attribute(data, "length"), schema, &field.length))
        field.type = FIELD_UNKNOWN;
    return field;
}

bool event_manifest_schema(const struct event_manifest *manifest, uint16_t id, uint8_t version,
                           struct schema *schema)
{
    uint64_t number = event_number(id, version);
    const xmlNode *const *event = map_find(&manifest->events, &number, sizeof number);
    if (!event)
        return false;
    *schema = NO_SCHEMA;
    schema->opcode = name_in(*event, "opcode");
    /* Plain events can share a task, and then only their symbols tell them apart. */
    bool goes_by_symbol =
        *attribute(*event, "symbol") && (!schema->opcode || !*attribute(*event, "task"));
    schema->task = name_in(*event, goes_by_symbol ? "symbol" : "task");

    const xmlNode *const *fields =
        map_find_text(&manifest->templates, attribute(*event, "template"));
    for (const xmlNode *node = fields ? xmlFirstElementChild((xmlNode *)*fields) : NULL;
         node && array_count(&schema->fields) < MAX_SCHEMA_FIELDS;
         node = xmlNextElementSibling((xmlNode *)node))
        schema_add_field(schema, read_field(node, schema));
    return true;
}
