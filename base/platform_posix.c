#include "base/platform_system.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int platform_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

int platform_open_temporary(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = text_format("%s/etlcmp-XXXXXX", folder && *folder ? folder : "/tmp");
    /* A signal between mkstemp() and unlink() would leave the file behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int file = mkstemp(path);
    if (file >= 0)
        unlink(path);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(path);
    return file;
}

void platform_close(int file)
{
    if (file > PLATFORM_STANDARD_INPUT)
        close(file);
}

static struct file_status status_from(const struct stat *system)
{
    struct file_status status = {FILE_STREAM, (uint64_t)system->st_size};
    if (S_ISREG(system->st_mode))
        status.kind = FILE_REGULAR;
    if (S_ISDIR(system->st_mode))
        status.kind = FILE_FOLDER;
#ifdef __APPLE__
    struct timespec modified = system->st_mtimespec;
#else
    struct timespec modified = system->st_mtim;
#endif
    status.modified_ns = (int64_t)((uint64_t)modified.tv_sec * 1000000000) + modified.tv_nsec;
    return status;
}

bool platform_status(int file, struct file_status *status)
{
    struct stat system;
    if (fstat(file, &system) != 0)
        return false;
    *status = status_from(&system);
    return true;
}

bool platform_path_status(const char *path, struct file_status *status)
{
    struct stat system;
    if (stat(path, &system) != 0)
        return false;
    *status = status_from(&system);
    return true;
}

bool platform_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 &&
           (S_ISREG(first.st_mode) || S_ISDIR(first.st_mode)) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int64_t system_read(int file, int64_t offset, char *buffer, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = offset < 0 ? read(file, buffer + done, size - done)
                                   : pread(file, buffer + done, size - done, offset + (off_t)done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return -1;
    }
    return (int64_t)done;
}

bool platform_write(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool platform_is_link(const char *path)
{
    struct stat system;
    return lstat(path, &system) == 0 && S_ISLNK(system.st_mode);
}

bool platform_remove(const char *path)
{
    return unlink(path) == 0;
}

bool platform_list_folder(const char *path, UT_array *names)
{
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            *(char **)array_push(names) = text_copy(entry->d_name);
    }
    return folder && closedir(folder) == 0;
}

bool system_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

char *system_writable_target(const char *path)
{
    return access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
}

FILE *system_open_device(const char *path)
{
    return fopen(path, "wb");
}

FILE *system_create(const char *path, const char *target)
{
    struct stat old;
    FILE *stream = fopen(path, "wbx");
    if (stream && stat(target, &old) == 0)
        fchmod(fileno(stream), old.st_mode & 0777);
    return stream;
}

bool system_replace(const char *path, const char *target)
{
    return rename(path, target) == 0;
}

bool system_supports_ansi(FILE *stream)
{
    return platform_is_terminal(stream);
}

static void clean_up_and_die(int number)
{
    remove_temporary_files();
    raise(number);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows replaces both. */
void platform_start(int *count, char ***words)
{
    (void)count, (void)words;
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action = {.sa_handler = clean_up_and_die, .sa_flags = (int)SA_RESETHAND};
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    atexit(remove_temporary_files);
#ifdef __APPLE__
    setlocale(LC_CTYPE, "UTF-8");
#else
    setlocale(LC_CTYPE, "C.UTF-8");
#endif
}

void platform_exit_now(int status)
{
    remove_temporary_files();
    _exit(status);
}

char *platform_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? text_copy(value) : NULL;
}

bool platform_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

int64_t platform_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

unsigned platform_cpu_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}
