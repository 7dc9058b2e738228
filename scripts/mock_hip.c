// The calls of the HIP runtime that `capture run` makes, with `waveproof run` in place of a GPU.
// The environment names the binary in WAVEPROOF, and a folder for device memory in MOCK_HIP_MEMORY.

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { SUCCESS = 0, INVALID_VALUE = 1, NOT_FOUND = 500, LAUNCH_FAILURE = 719 };
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2 };

// Device memory is a file, so that the launch can read it.
typedef struct {
    char path[4096];
    size_t size;
} Buffer;

int hipMalloc(Buffer **buffer, size_t size) {
    static int count;
    *buffer = calloc(1, sizeof(Buffer));
    snprintf((*buffer)->path, sizeof (*buffer)->path, "%s/%d.bin", getenv("MOCK_HIP_MEMORY"), count++);
    (*buffer)->size = size;
    return SUCCESS;
}

int hipFree(Buffer *buffer) {
    remove(buffer->path);
    free(buffer);
    return SUCCESS;
}

int hipMemcpy(void *to, void *from, size_t size, int kind) {
    Buffer *buffer = kind == HOST_TO_DEVICE ? to : from;
    FILE *file = size == buffer->size ? fopen(buffer->path, kind == HOST_TO_DEVICE ? "wb" : "rb") : NULL;
    if (!file) return INVALID_VALUE;
    size_t moved = kind == DEVICE_TO_HOST ? fread(to, 1, size, file) : fwrite(from, 1, size, file);
    return fclose(file) || moved != size ? INVALID_VALUE : SUCCESS;
}

int hipModuleLoad(char **module, const char *path) {
    *module = strdup(path);
    return SUCCESS;
}

int hipModuleUnload(char *module) {
    free(module);
    return SUCCESS;
}

int hipModuleGetFunction(char **function, char *module, const char *name) {
    *function = module;
    return strcmp(name, "capture") ? NOT_FOUND : SUCCESS;
}

int hipModuleLaunchKernel(char *function, unsigned x, unsigned y, unsigned z, unsigned size_x, unsigned size_y,
                          unsigned size_z, unsigned lds, void *stream, Buffer ***parameters, void **extra) {
    if (lds || stream || extra) return INVALID_VALUE;
    char groups[64], size[64], in[4200], out[4200];
    snprintf(groups, sizeof groups, "--groups=%u,%u,%u", x, y, z);
    snprintf(size, sizeof size, "--group-size=%u,%u,%u", size_x, size_y, size_z);
    snprintf(in, sizeof in, "--arg=in:%s", (*parameters[0])->path);
    snprintf(out, sizeof out, "--arg=out:%s:%zu", (*parameters[1])->path, (*parameters[1])->size);
    char *command[] = {getenv("WAVEPROOF"), "run", function, groups, size, in, out, NULL};
    extern char **environ;
    pid_t child;
    int status;
    if (posix_spawn(&child, command[0], NULL, NULL, command, environ)) return LAUNCH_FAILURE;
    return waitpid(child, &status, 0) == child && status == 0 ? SUCCESS : LAUNCH_FAILURE;
}

int hipDeviceSynchronize(void) { return SUCCESS; }
