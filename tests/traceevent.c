/*
 * A real capture, against what Microsoft's TraceEvent library lists for it: a count of each kind of
 * event, and the first few events of each kind with their fields.
 */
#include "tests/support/sql.h"

#define KERNEL "Windows Kernel/"

static const char *capture(void)
{
    return shared_path("traces/win8-samples-only.etl.zip");
}

static const char *listing(void)
{
    return read_text(shared_path("expected/win8-samples-only.traceevent.txt"));
}

static const char *database(void)
{
    static const char *path;
    if (!path)
        path = exported_database(capture(), "--show-command-lines");
    return path;
}

/* The lines that start with this, without it. The last item is NULL. */
static char **lines_after(const char *start)
{
    char *rest = (char *)listing();
    char **lines = keep(memory_alloc(strlen(rest) + 1, sizeof *lines));
    for (size_t count = 0; rest && *rest;) {
        char *line = text_cut(&rest, '\n');
        if (strncmp(line, start, strlen(start)) == 0)
            lines[count++] = line + strlen(start);
    }
    return lines;
}

static double count_of(const char *kind)
{
    const char *count = *lines_after(FORMAT("COUNT %s:", kind));
    if (!count)
        FAIL("TraceEvent has no count of %s", kind);
    return strtod(count, NULL);
}

static bool is_of_the_kernel(const char *kind)
{
    return strstr(kind, KERNEL) == kind || strstr(kind, "MSNT_SystemTrace/") == kind ||
           strstr(kind, "KernelTraceControl/") == kind;
}

/* The listing puts commas between thousands. */
static const char *without_commas(const char *text)
{
    return strchr(text, ',') ? replaced(text, ",", "") : text;
}

struct listed {
    double time_ns; /* rounded to a microsecond */
    const char *kind;
    const char *fields; /* each is " NAME=VALUE;" */
};

static struct listed parse_event(const char *line)
{
    if (!line)
        FAIL("the listing has no such event");
    const char *kind = strstr(line, ": ") + 2;
    const char *fields = strstr(line, " PID=");
    return (struct listed){round(1e6 * strtod(without_commas(line), NULL)),
                           FORMAT("%.*s", (int)(fields - kind), kind), fields};
}

/* NULL if it has none of that name. */
static const char *field_of(struct listed event, const char *name)
{
    const char *start = strstr(event.fields, FORMAT(" %s=", name));
    if (!start)
        return NULL;
    start += strlen(name) + 2;
    return FORMAT("%.*s", (int)strcspn(start, ";"), start);
}

static long long number_of(struct listed event, const char *name)
{
    const char *text = field_of(event, name);
    assert_non_null(text);
    return (long long)strtoull(without_commas(text), NULL, 0);
}

/* An SQL condition: the column rounds to the event's time. */
static const char *is_at(const char *column, struct listed event)
{
    return FORMAT("abs(%s - %.0f) <= 500", column, event.time_ns);
}

/* TraceEvent's kinds, and the rows of `etlcmp info` that count them. */
static const char *const kernel_kinds[][2] = {
    {"KernelTraceControl/ImageID/DbgID_RSDS", "Image PDB"},
    {"KernelTraceControl/MetaData/EventInfo", "Event description"},
    {"KernelTraceControl/MetaData/EventMapInfo", "Provider KernelTraceControl (event metadata)"},
    {"MSNT_SystemTrace/Image/KernelBase", "Image (hook 0x1421)"},
    {"MSNT_SystemTrace/SystemConfig/Platform", "System configuration (hook 0x0B19)"},
    {KERNEL "DiskIO/Read", "Disk I/O (hook 0x010A)"},
    {KERNEL "DiskIO/Write", "Disk I/O (hook 0x010B)"},
    {KERNEL "DiskIO/ReadInit", "Disk I/O (hook 0x010C)"},
    {KERNEL "DiskIO/WriteInit", "Disk I/O (hook 0x010D)"},
    {KERNEL "DiskIO/FlushBuffers", "Disk I/O (hook 0x010E)"},
    {KERNEL "DiskIO/FlushInit", "Disk I/O (hook 0x010F)"},
    {KERNEL "EventTrace", "File header"},
    {KERNEL "EventTrace/Extension", "Session settings"},
    {KERNEL "EventTrace/RundownComplete", "Session (hook 0x0008)"},
    {KERNEL "EventTrace/EndExtension", "Session (hook 0x0020)"},
    {KERNEL "Image/DCStart", "Image start rundown"},
    {KERNEL "Image/DCStop", "Image end rundown"},
    {KERNEL "Image/Load", "Image load"},
    {KERNEL "Image/Unload", "Image unload"},
    {KERNEL "Memory/HardFault", "Memory (hook 0x0220)"},
    {KERNEL "PerfInfo/CollectionStart", "Interval start rundown"},
    {KERNEL "PerfInfo/CollectionEnd", "Interval end rundown"},
    {KERNEL "Process/DCStart", "Process start rundown"},
    {KERNEL "Process/DCStop", "Process end rundown"},
    {KERNEL "Process/Defunct", "Defunct process"},
    {KERNEL "Process/PerfCtr", "Process (hook 0x0320)"},
    {KERNEL "Process/PerfCtrRundown", "Process (hook 0x0321)"},
    {KERNEL "Process/Start", "Process start"},
    {KERNEL "Process/Stop", "Process end"},
    {KERNEL "SystemConfig/CPU", "Machine"},
    {KERNEL "SystemConfig/PhyDisk", "System configuration (hook 0x0B0B)"},
    {KERNEL "SystemConfig/LogDisk", "System configuration (hook 0x0B0C)"},
    {KERNEL "SystemConfig/NIC", "System configuration (hook 0x0B0D)"},
    {KERNEL "SystemConfig/Services", "Service"},
    {KERNEL "SystemConfig/Power", "System configuration (hook 0x0B10)"},
    {KERNEL "SystemConfig/Network", "System configuration (hook 0x0B11)"},
    {KERNEL "SystemConfig/PnP", "System configuration (hook 0x0B16)"},
    {KERNEL "SystemConfig/IDEChannel", "System configuration (hook 0x0B17)"},
    {KERNEL "TcpIp/SendIPV6", "TCP/IP (hook 0x061A)"},
    {KERNEL "TcpIp/RecvIPV6", "TCP/IP (hook 0x061B)"},
    {KERNEL "Thread/Start", "Thread start"},
    {KERNEL "Thread/Stop", "Thread end"},
    {KERNEL "UdpIp/Send", "UDP/IP (hook 0x080A)"},
    {KERNEL "UdpIp/Recv", "UDP/IP (hook 0x080B)"},
    {KERNEL "UdpIp/SendIPV6", "UDP/IP (hook 0x081A)"},
    {KERNEL "UdpIp/RecvIPV6", "UDP/IP (hook 0x081B)"},
    /* etlcmp counts each of these groups as one kind. */
    {"KernelTraceControl/ImageID", "Provider KernelTraceControl (image IDs)"},
    {"KernelTraceControl/ImageID/DbgID_ILRSDS", "Provider KernelTraceControl (image IDs)"},
    {"KernelTraceControl/ImageID/FileVersion", "Provider KernelTraceControl (image IDs)"},
    {"KernelTraceControl/ImageID/None", "Provider KernelTraceControl (image IDs)"},
    {KERNEL "SysConfig/BuildInfo", "Provider KernelTraceControl (system configuration)"},
    {KERNEL "SysConfig/Opcode(37)", "Provider KernelTraceControl (system configuration)"},
    {KERNEL "SysConfig/SystemPaths", "Provider KernelTraceControl (system configuration)"},
    {KERNEL "SysConfig/UnknownVolume", "Provider KernelTraceControl (system configuration)"},
    {KERNEL "SysConfig/VolumeMapping", "Provider KernelTraceControl (system configuration)"},
};

static double records_of(json_object *info, const char *kind)
{
    return json_number(json_find(info, "record_counts", "kind", kind), "count");
}

TEST(each_kind_of_kernel_record_has_the_same_count)
{
    json_object *info = etlcmp_json("info", capture());
    for (size_t i = 0; i < COUNT_OF(kernel_kinds); i++) {
        double listed = 0;
        for (size_t j = 0; j < COUNT_OF(kernel_kinds); j++) {
            if (strcmp(kernel_kinds[j][1], kernel_kinds[i][1]) == 0)
                listed += count_of(kernel_kinds[j][0]);
        }
        assert_near(records_of(info, kernel_kinds[i][1]), listed, 0);
    }
    size_t kinds = 0;
    for (char **line = lines_after("COUNT "); *line; line++)
        kinds += is_of_the_kernel(*line);
    assert_int_equal(kinds, COUNT_OF(kernel_kinds) + 1); /* samples have their own test */
}

/* The listing leaves out Idle's samples, unless they fell in a DPC or an ISR. */
TEST(samples_have_the_same_count)
{
    assert_near(sql_number(database(),
                           "SELECT count(*) FROM samples JOIN threads t ON t.id = thread_id "
                           "WHERE tid != 0 OR is_in_dpc OR is_in_isr"),
                count_of(KERNEL "PerfInfo/Sample"), 0);
}

static bool is_a_manifest(const char *kind)
{
    return strstr(kind, "/ManifestData");
}

/*
 * The names differ, since TraceEvent has its own for .NET's events. So an event is found by its
 * provider, thread and time, and by its place among those that the listing has in that microsecond.
 */
static long long id_of(char **lines, size_t index)
{
    struct listed event = parse_event(lines[index]);
    const char *provider = FORMAT("%.*s/", (int)strcspn(event.kind, "/"), event.kind);
    int earlier = 0;
    for (size_t i = index; i-- > 0 && parse_event(lines[i]).time_ns == event.time_ns;) {
        struct listed other = parse_event(lines[i]);
        earlier += strstr(other.kind, provider) == other.kind &&
                   number_of(other, "TID") == number_of(event, "TID");
    }
    return (long long)sql_number(
        database(),
        FORMAT("SELECT id FROM events WHERE provider || '/' = '%s' AND pid = %lld AND tid = %lld "
               "AND %s AND name NOT LIKE '%%StackWalk' ORDER BY id LIMIT 1 OFFSET %d",
               provider, number_of(event, "PID"), number_of(event, "TID"), is_at("time_ns", event),
               earlier));
}

TEST(each_kind_of_named_event_has_the_same_count)
{
    char **lines = lines_after("EVENT ");
    size_t kinds = 0;
    for (char **line = lines_after("COUNT "); *line; line++) {
        const char *kind = text_cut(line, ':');
        if (is_of_the_kernel(kind) || is_a_manifest(kind))
            continue;
        size_t first = 0;
        while (lines[first] && !strstr(lines[first], FORMAT(": %s PID=", kind)))
            first++;
        double count = sql_number(database(), FORMAT("SELECT count(*) FROM events a JOIN events b "
                                                     "USING (provider, name) WHERE a.id = %lld",
                                                     id_of(lines, first)));
        if (count != count_of(kind))
            FAIL("%s: %.0f, but TraceEvent has %.0f", kind, count, count_of(kind));
        kinds++;
    }
    assert_int_equal(kinds, 93);
}

/* Manifests describe events, so only `info` counts them, among their provider's records. */
TEST(manifests_have_the_same_count)
{
    static const char *const providers[] = {"PerfView", "System.Threading.Tasks.TplEventSource",
                                            "System.Diagnostics.Eventing.FrameworkEventSource"};
    json_object *info = etlcmp_json("info", capture());
    for (size_t i = 0; i < COUNT_OF(providers); i++) {
        double events = sql_number(
            database(), FORMAT("SELECT count(*) FROM events WHERE provider = '%s'", providers[i]));
        assert_near(records_of(info, FORMAT("Provider %s", providers[i])) - events,
                    count_of(FORMAT("%s/ManifestData", providers[i])), 0);
    }
}

static bool parse_integer(const char *text, unsigned long long *value)
{
    char *end;
    *value = strtoull(text, &end, 0);
    return *text && !*end;
}

/* The listing cuts a long value, and ends it with "...". */
static bool is_same_text(const char *listed, const char *ours)
{
    size_t length = strlen(listed);
    bool is_cut = length > 3 && strcmp(listed + length - 3, "...") == 0;
    return is_cut ? strncmp(listed, ours, length - 3) == 0 : strcmp(listed, ours) == 0;
}

enum likeness {
    SAME,
    IN_WORDS, /* TraceEvent names a number, and etlcmp shows the number */
    DIFFERENT,
};

static enum likeness compare_values(const char *listed, const char *ours)
{
    unsigned long long theirs;
    unsigned long long number;
    if (!parse_integer(ours, &number)) {
        bool is_date = strlen(ours) > 10 && ours[4] == '-' && ours[10] == 'T';
        const char *text =
            is_date ? FORMAT("%.2s/%.2s/%.2s %s", ours + 2, ours + 5, ours + 8, ours + 11) : ours;
        return is_same_text(listed, text) ? SAME : DIFFERENT;
    }
    if (strcmp(listed, "True") == 0 || strcmp(listed, "False") == 0)
        return (*listed == 'T') == (number != 0) ? SAME : DIFFERENT;
    if (!parse_integer(without_commas(listed), &theirs))
        return IN_WORDS;
    /* TraceEvent shows some unsigned 32-bit numbers as signed. */
    return theirs == number || (*listed == '-' && (uint32_t)theirs == number) ? SAME : DIFFERENT;
}

TEST(named_events_have_the_same_times_threads_and_fields)
{
    char **lines = lines_after("EVENT ");
    size_t events = 0;
    size_t counts[DIFFERENT + 1] = {0};
    const char *different = "";
    for (size_t i = 0; lines[i]; i++) {
        struct listed event = parse_event(lines[i]);
        if (is_of_the_kernel(event.kind) || is_a_manifest(event.kind))
            continue;
        char *rows = (char *)sql_rows(
            database(), FORMAT("SELECT name || '=' || replace(substr(value, 1, 40), char(10), ' ') "
                               "FROM event_fields WHERE event_id = %lld AND value IS NOT NULL",
                               id_of(lines, i)));
        events++;
        event.fields = strstr(event.fields, " DataLen=");
        while (rows && *rows) {
            char *value = text_cut(&rows, '\n');
            const char *name = text_cut(&value, '=');
            if (!field_of(event, name))
                continue;
            enum likeness likeness = compare_values(field_of(event, name), value);
            counts[likeness]++;
            if (likeness == DIFFERENT && !strstr(different, FORMAT("%s.%s\n", event.kind, name)))
                different = FORMAT("%s%s.%s\n", different, event.kind, name);
        }
    }
    /* TraceEvent splits the first into two fields, and rewrites the device in the second. */
    assert_string_equal(different, "Microsoft-Windows-Kernel-File/Create.CreateOptions\n"
                                   "Microsoft-Windows-Kernel-File/Create.FileName\n");
    assert_int_equal(events, 290);
    assert_int_equal(counts[SAME], 857);
    assert_int_equal(counts[IN_WORDS], 93);
    assert_int_equal(counts[DIFFERENT], 8);
}

/* An SQL query for the rows that agree with a kernel event. NULL if etlcmp shows no such row. */
static const char *query_for(struct listed event)
{
    const char *kind = event.kind + strlen(KERNEL);
    bool is_stop = strstr(kind, "/Stop");
    if (strcmp(kind, "PerfInfo/Sample") == 0)
        return FORMAT("samples JOIN thread_usage USING (thread_id) WHERE %s AND pid = %lld AND "
                      "tid = %lld AND cpu = %lld AND address = %lld AND is_in_dpc = %d AND "
                      "is_in_isr = %d",
                      is_at("time_ns", event), number_of(event, "PID"), number_of(event, "TID"),
                      number_of(event, "ProcessorNumber"), number_of(event, "InstructionPointer"),
                      *field_of(event, "ExecutingDPC") == 'T',
                      *field_of(event, "ExecutingISR") == 'T');
    if (strstr(kind, "Thread/") == kind)
        return FORMAT("threads t JOIN processes p ON p.id = process_id WHERE %s AND pid = %lld "
                      "AND tid = %lld",
                      is_at(is_stop ? "t.end_ns" : "t.start_ns", event), number_of(event, "PID"),
                      number_of(event, "TID"));
    if (strstr(kind, "Process/") != kind || strstr(kind, "PerfCtr"))
        return NULL;
    const char *more = "1";
    if (is_stop)
        more = FORMAT("%s AND p.exit_code = %lld", is_at("p.end_ns", event),
                      number_of(event, "ExitStatus"));
    else if (strcmp(kind, "Process/Start") == 0)
        more = FORMAT("%s AND parent.pid = %lld", is_at("p.start_ns", event),
                      number_of(event, "ParentID"));
    return FORMAT("processes p LEFT JOIN processes parent ON parent.id = p.parent_id "
                  "WHERE p.pid = %lld AND p.name = '%s' AND %s",
                  number_of(event, "PID"), field_of(event, "ImageFileName"), more);
}

TEST(samples_threads_and_processes_have_the_same_times_and_fields)
{
    size_t compared = 0;
    for (char **line = lines_after("EVENT "); *line; line++) {
        struct listed event = parse_event(*line);
        const char *query = strstr(event.kind, KERNEL) == event.kind ? query_for(event) : NULL;
        if (query && sql_number(database(), FORMAT("SELECT count(*) FROM %s", query)) != 1)
            FAIL("no one row agrees with %s", *line);
        compared += query != NULL;
    }
    assert_int_equal(compared, 29);
}

TEST(the_header_has_the_same_fields)
{
    static const char *const fields[][2] = {{"ProviderVersion", "trace/os_build"},
                                            {"NumberOfProcessors", "trace/cpus"},
                                            {"EventsLost", "trace/events_lost"},
                                            {"BuffersLost", "trace/buffers_lost"},
                                            {"PointerSize", "pointer_size"},
                                            {"CPUSpeed", "cpu_mhz"},
                                            {"PerfFreq", "clock_hz"}};
    json_object *info = etlcmp_json("info", capture());
    struct listed header = parse_event(*lines_after("EVENT "));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        assert_near(json_number(info, fields[i][1]), number_of(header, fields[i][0]), 0);
    assert_near(json_number(info, "tick_ms") * 1e4, number_of(header, "TimerResolution"), 0);
    assert_int_equal(
        compare_values(field_of(header, "StartTime"), json_text(info, "trace/start_time")), SAME);
}

RUN_CASES(CASE(each_kind_of_kernel_record_has_the_same_count), CASE(samples_have_the_same_count),
          CASE(each_kind_of_named_event_has_the_same_count), CASE(manifests_have_the_same_count),
          CASE(named_events_have_the_same_times_threads_and_fields),
          CASE(samples_threads_and_processes_have_the_same_times_and_fields),
          CASE(the_header_has_the_same_fields))
