/* The layout of perf's binary format, for those who read it and those who write it. Needs only
 * libc.
 *
 * It follows the kernel's include/uapi/linux/perf_event.h and
 * tools/perf/Documentation/perf.data-file-format.txt. The names differ from the kernel's, so that
 * both headers can be included together.
 *
 * A stream in the pipe layout is a perf_preamble and then records. A file starts with a
 * perf_file_header, which says where its attributes, records and features lie. A record is a
 * perf_header, a body that depends on its kind and, if the attribute has PERF_FLAG_SAMPLE_ID_ALL
 * and the record is the kernel's but not a sample, a trailer with these fields of a sample: TID,
 * TIME, ID, STREAM_ID, CPU, IDENTIFIER. Strings end in NUL and are padded to 8 bytes. */
#pragma once

#include <stdint.h>

#define PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */

enum {
    PERF_LARGEST_RECORD = 65535,
    PERF_BUILD_ID_ROOM = 20,
};

struct perf_preamble {
    uint64_t magic;
    uint64_t size; /* of this struct in a pipe; of a perf_file_header in a file */
};

struct perf_section {
    uint64_t offset, size;
};

/* A perf_section for each feature that is present follows the data. */
struct perf_file_header {
    struct perf_preamble preamble;
    uint64_t attribute_size; /* of one attribute and the perf_section of its ids */
    struct perf_section attributes, data, event_types;
    uint64_t features[4]; /* a bit for each enum perf_feature */
};

enum perf_feature {
    PERF_FEATURE_BUILD_ID = 2,
    PERF_FEATURE_HOSTNAME = 3,
    PERF_FEATURE_OS_RELEASE = 4,
    PERF_FEATURE_ARCH = 6,
    PERF_FEATURE_COMMAND_LINE = 11,
    PERF_FEATURE_EVENT_DESCRIPTION = 12,
    PERF_FEATURE_DIRECTORY = 24,
    PERF_FEATURE_COMPRESSED = 27,
    PERF_FEATURE_CLOCK_DATA = 29,
};

/* What is measured, and what each sample holds. Older writers stop short, and newer ones go on. */
struct perf_attribute {
    uint32_t source; /* enum perf_source, or the number of a PMU */
    uint32_t size;
    uint64_t config;
    uint64_t period; /* or samples a second, with PERF_FLAG_FREQUENCY */
    uint64_t fields; /* enum perf_field */
    uint64_t read_format;
    uint64_t flags; /* enum perf_flag */
    uint32_t wakeup, breakpoint_type;
    uint64_t config1, config2;
    uint64_t branch_fields;
    uint64_t user_registers; /* a bit for each register in a sample */
    uint32_t user_stack_size;
    int32_t clock;
    uint64_t interrupt_registers;
    uint32_t aux_watermark;
    uint16_t most_frames, reserved;
};

enum perf_source {
    PERF_SOURCE_HARDWARE = 0,
    PERF_SOURCE_SOFTWARE = 1,
    PERF_SOURCE_TRACEPOINT = 2,
};

enum perf_software_event {
    PERF_SOFTWARE_CPU_CLOCK = 0,
    PERF_SOFTWARE_TASK_CLOCK = 1,
    PERF_SOFTWARE_CONTEXT_SWITCHES = 3,
    PERF_SOFTWARE_DUMMY = 9,
};

enum perf_flag {
    PERF_FLAG_EXCLUDE_USER = 1 << 4,
    PERF_FLAG_EXCLUDE_KERNEL = 1 << 5,
    PERF_FLAG_FREQUENCY = 1 << 10,
    PERF_FLAG_SAMPLE_ID_ALL = 1 << 18,
    PERF_FLAG_NO_USER_CHAIN = 1 << 22,
    PERF_FLAG_USE_CLOCK = 1 << 25,
    PERF_FLAG_CONTEXT_SWITCH = 1 << 26,
};

/* In the order that a sample holds them, which is not the order of their bits. */
enum perf_field {
    PERF_FIELD_IDENTIFIER = 1 << 16,
    PERF_FIELD_IP = 1 << 0,
    PERF_FIELD_TID = 1 << 1, /* 32-bit pid, then tid */
    PERF_FIELD_TIME = 1 << 2,
    PERF_FIELD_ADDRESS = 1 << 3,
    PERF_FIELD_ID = 1 << 6,
    PERF_FIELD_STREAM_ID = 1 << 9,
    PERF_FIELD_CPU = 1 << 7,
    PERF_FIELD_PERIOD = 1 << 8,
    PERF_FIELD_READ = 1 << 4,
    PERF_FIELD_CHAIN = 1 << 5,           /* a count, then addresses and PERF_CHAIN_ marks */
    PERF_FIELD_RAW = 1 << 10,            /* a 32-bit size, then bytes */
    PERF_FIELD_BRANCHES = 1 << 11,       /* a count, then perf_branch entries */
    PERF_FIELD_USER_REGISTERS = 1 << 12, /* enum perf_abi, then the registers unless it is NONE */
    PERF_FIELD_USER_STACK = 1 << 13,     /* a size; unless it is 0, bytes and how many are used */
    /* The fields that follow say nothing about stacks. */
};

enum perf_read_format {
    PERF_READ_TIME_ENABLED = 1 << 0,
    PERF_READ_TIME_RUNNING = 1 << 1,
    PERF_READ_ID = 1 << 2,
    PERF_READ_GROUP = 1 << 3,
    PERF_READ_LOST = 1 << 4,
};

enum perf_branch_field {
    PERF_BRANCH_CALL_STACK = 1 << 11,
    PERF_BRANCH_HARDWARE_INDEX = 1 << 17, /* a word before the entries */
    PERF_BRANCH_COUNTERS = 1 << 19,       /* a word for each entry, after them all */
};

struct perf_branch {
    uint64_t from, to, flags;
};

enum perf_abi {
    PERF_ABI_NONE,
    PERF_ABI_32,
    PERF_ABI_64,
};

/* Bit numbers in `user_registers`. */
enum perf_register {
    PERF_X86_BP = 6,
    PERF_X86_SP = 7,
    PERF_X86_IP = 8,
    PERF_X86_R8 = 16,
    PERF_ARM64_FP = 29,
    PERF_ARM64_LR = 30,
    PERF_ARM64_SP = 31,
    PERF_ARM64_PC = 32,
};

/* Marks in a chain, which say whose addresses follow. */
#define PERF_CHAIN_KERNEL ((uint64_t)-128)
#define PERF_CHAIN_USER ((uint64_t)-512)
#define PERF_CHAIN_USER_DEFERRED ((uint64_t)-640) /* then the cookie of a later record */
#define PERF_CHAIN_LOWEST_MARK ((uint64_t)-4095)

struct perf_header {
    uint32_t kind; /* enum perf_kind */
    uint16_t misc; /* enum perf_misc */
    uint16_t size; /* with the header */
};

enum perf_kind {
    PERF_KIND_MMAP = 1,            /* perf_mmap, path */
    PERF_KIND_LOST = 2,            /* id, count */
    PERF_KIND_COMM = 3,            /* perf_task, name */
    PERF_KIND_EXIT = 4,            /* perf_fork */
    PERF_KIND_THROTTLE = 5,        /* time, id, stream id */
    PERF_KIND_FORK = 7,            /* perf_fork */
    PERF_KIND_SAMPLE = 9,          /* the attribute's fields */
    PERF_KIND_MMAP2 = 10,          /* perf_mmap2, path */
    PERF_KIND_LOST_SAMPLES = 13,   /* count */
    PERF_KIND_SWITCH = 14,         /* nothing */
    PERF_KIND_SWITCH_CPU = 15,     /* perf_task of the other thread */
    PERF_KIND_DEFERRED_CHAIN = 22, /* cookie, count, addresses */
    /* From here on they are written by perf itself, and have no trailer. */
    PERF_KIND_ATTRIBUTE = 64,    /* perf_attribute, ids */
    PERF_KIND_TRACING_DATA = 66, /* 32-bit size of the bytes that follow the record */
    PERF_KIND_BUILD_ID = 67,     /* perf_build_id, path */
    PERF_KIND_FINISHED_ROUND = 68,
    PERF_KIND_AUXTRACE_INFO = 70, /* 32-bit type of trace */
    PERF_KIND_AUXTRACE = 71,      /* size of the bytes that follow the record */
    PERF_KIND_EVENT_UPDATE = 78,  /* type, id, data */
    PERF_KIND_FEATURE = 80,       /* enum perf_feature in 64 bits, data */
    PERF_KIND_COMPRESSED = 81,    /* part of a zstd stream of records */
    PERF_KIND_FINISHED_INIT = 82,
    PERF_KIND_COMPRESSED2 = 83, /* size, part of a zstd stream of records, padding */
};

enum perf_misc {
    PERF_MISC_MODE = 7, /* a mask */
    PERF_MISC_KERNEL = 1,
    PERF_MISC_USER = 2,
    PERF_MISC_MMAP_DATA = 1 << 13,
    PERF_MISC_COMM_EXEC = 1 << 13,
    PERF_MISC_FORK_EXEC = 1 << 13, /* made up by perf for a process that was already running */
    PERF_MISC_SWITCH_OUT = 1 << 13,
    PERF_MISC_SWITCH_PREEMPTED = 1 << 14,
    PERF_MISC_MMAP_BUILD_ID = 1 << 14,
    PERF_MISC_BUILD_ID_SIZE = 1 << 15,
};

enum {
    PERF_UPDATE_NAME = 2 /* a type of PERF_KIND_EVENT_UPDATE */
};

struct perf_task {
    int32_t pid, tid;
};

struct perf_fork {
    int32_t pid, parent_pid, tid, parent_tid;
    uint64_t time;
};

struct perf_mmap {
    struct perf_task task;
    uint64_t start, size, offset;
};

struct perf_mmap2 {
    struct perf_mmap map;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        } file;
        struct {
            uint8_t size, reserved[3], bytes[PERF_BUILD_ID_ROOM];
        } build_id; /* with PERF_MISC_MMAP_BUILD_ID */
    };
    uint32_t protection, flags; /* as for mmap(2) */
};

struct perf_build_id {
    int32_t pid;
    uint8_t bytes[PERF_BUILD_ID_ROOM];
    uint8_t size; /* with PERF_MISC_BUILD_ID_SIZE */
    uint8_t reserved[3];
};
