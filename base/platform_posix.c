#include "base/platform_system.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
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
    /* A signal between mkostemp() and unlink() would leave the file behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int file = mkostemp(path, O_CLOEXEC);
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
    struct file_status status = {FILE_STREAM, (uint64_t)system->st_size,
                                 .id = {(uint64_t)system->st_dev, (uint64_t)system->st_ino}};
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

bool system_write(int file, int64_t offset, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = offset < 0 ? write(file, bytes + done, size - done)
                                   : pwrite(file, bytes + done, size - done, offset + (off_t)done);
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

bool platform_open_inherited(const char *path, FILE **stream)
{
    struct file_status wanted;
    UT_array numbers = ARRAY_OF(char *);
    int writer = -1;
    bool is_own = false;
    if (platform_path_status(path, &wanted))
        platform_list_folder("/dev/fd", &numbers);
    ARRAY_EACH (char *, number, &numbers) {
        int file = (int)strtol(*number, NULL, 10);
        struct file_status status;
        if (!platform_status(file, &status) || !file_id_equals(status.id, wanted.id))
            continue;
        /* This program sets FD_CLOEXEC on its inputs, and no inherited descriptor can have it. */
        if (fcntl(file, F_GETFD) & FD_CLOEXEC)
            is_own = true;
        else if (writer < 0 && (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY)
            writer = file;
    }
    texts_free(&numbers);
    *stream = writer < 0 ? NULL : fdopen(dup(writer), "wb");
    if (writer >= 0)
        return *stream != NULL;
    errno = EBADF;
    return !is_own;
}

/* errno cannot tell, since the write that failed may be long past. */
bool platform_is_closed_pipe(FILE *stream)
{
    struct pollfd state = {fileno(stream), POLLOUT};
    return poll(&state, 1, 0) > 0 && state.revents & (POLLERR | POLLHUP);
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
    if (!stream)
        return NULL;
    /* Where the file system has no locks this fails, and so does platform_remove_abandoned(). */
    flock(fileno(stream), LOCK_EX);
    /* Before it was locked, another process may have taken it for abandoned. */
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        fclose(stream);
        errno = EEXIST;
        return NULL;
    }
    if (stat(target, &old) == 0)
        fchmod(fileno(stream), old.st_mode & 0777);
    return stream;
}

void platform_remove_abandoned(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    if (flock(file, LOCK_SH | LOCK_NB) == 0)
        unlink(path);
    close(file);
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
