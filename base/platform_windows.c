/* The process on Windows: its arguments, environment, console and clock. */
#include "base/platform_windows.h"

#include "base/memory.h"

#include <fcntl.h>
#include <shellapi.h>

wchar_t *windows_widen(const char *text)
{
    int size = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = memory_alloc((size_t)size + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
    return wide;
}

char *windows_narrow(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = memory_alloc((size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

/* The console's original settings. It outlives the process, so they are restored at exit. */
static struct {
    UINT code_page; /* 0 if it has not been changed */
    HANDLE screen;
    DWORD mode;
} console_before;

static bool console_mode(FILE *stream, DWORD *mode)
{
    return GetConsoleMode(windows_handle(_fileno(stream)), mode);
}

static void prepare_console(void)
{
    FILE *stream = platform_is_terminal(stdout) ? stdout : stderr;
    if (!console_mode(stream, &console_before.mode))
        return;
    console_before.screen = windows_handle(_fileno(stream));
    console_before.code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleMode(console_before.screen, console_before.mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

static void clean_up(void)
{
    remove_temporary_files();
    if (console_before.code_page) {
        SetConsoleOutputCP(console_before.code_page);
        SetConsoleMode(console_before.screen, console_before.mode);
    }
}

static void flush_and_clean_up(void)
{
    fflush(stdout);
    fflush(stderr);
    clean_up();
}

static BOOL WINAPI on_interrupt(DWORD event)
{
    (void)event;
    clean_up();
    return FALSE; /* the default handler then ends the process */
}

void platform_start(int *count, char ***words)
{
    /* main() gets its arguments in the ANSI code page, which cannot hold most characters. */
    wchar_t **wide = memory_check(CommandLineToArgvW(GetCommandLineW(), count));
    *words = memory_alloc((size_t)*count + 1, sizeof **words);
    for (int i = 0; i < *count; i++)
        (*words)[i] = windows_narrow(wide[i]);
    LocalFree(wide);

    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* Unbuffered, a console is written a byte at a time, which splits UTF-8 characters. */
    setvbuf(stderr, NULL, _IOFBF, 4 * 1024);
    setvbuf(stdout, NULL, _IOFBF, 64 * 1024);
    prepare_console();
    SetConsoleCtrlHandler(on_interrupt, TRUE);
    atexit(flush_and_clean_up);
}

void platform_exit_now(int status)
{
    fflush(stderr);
    clean_up();
    _exit(status);
}

char *platform_variable(const char *name)
{
    wchar_t *wide_name = windows_widen(name);
    const wchar_t *value = _wgetenv(wide_name);
    free(wide_name);
    return value && *value ? windows_narrow(value) : NULL;
}

/* isatty() is not used, because it is also true for the NUL device. */
bool platform_is_terminal(FILE *stream)
{
    return console_mode(stream, &(DWORD){0});
}

/* Consoles before Windows 10 cannot enable virtual terminal processing. */
bool system_supports_ansi(FILE *stream)
{
    DWORD mode;
    return console_mode(stream, &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int64_t platform_milliseconds(void)
{
    return (int64_t)GetTickCount64();
}

unsigned platform_cpu_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}
