/* The targets that read an executable: any ELF file, Go's tables, and unwinding by its rules. */
#include <dwarf.h>
#include <inttypes.h>

#include "lib/base/cursor.h"
#include "lib/base/interner.h"
#include "lib/unwind/unwind.h"
#include "tests/fuzz/target.h"

enum {
    CODE = 0x1000, /* the address of a made-up executable's code, which its data follows */
    CODE_SIZE = 256,
    DATA = CODE + CODE_SIZE,
    FUNCTION_SIZE = 16,
    STACK = 0x7000,
    PROBES = 48, /* in each section of code */
};

struct binary {
    struct module_set *set;
    struct module *module;
    const struct unwind_cpu *cpu;
};

static struct binary binary_open(struct trial *trial, const char *path)
{
    struct symbol_options options = {.lines = choose(trial, 1)};
    options.no_inline = choose(trial, 1);
    struct binary binary = {module_set_new(&options)};
    binary.module = module_open(binary.set, &(struct module_request){slice_of(path)});
    binary.cpu = module_machine(binary.module) == EM_AARCH64 ? &unwind_aarch64 : &unwind_x86_64;
    if (module_problem(binary.module))
        buffer_format(&trial->outcome, "refused: it %s\n", module_problem(binary.module));
    return binary;
}

static void binary_close(struct binary *binary)
{
    module_release(binary->module);
    module_set_free(binary->set);
}

/* Asks all that a sample at `address` would. */
static void probe(struct trial *trial, const struct binary *binary, uint64_t address)
{
    struct unwind_rule rule = unwind_rule_at(binary->cpu, binary->module, address);
    MUST(rule.method != UNWIND_OFFSETS || rule.cfa_register < UNWIND_REGISTERS);
    source_frames frames = {0};
    module_frames_at(binary->module, address, &frames);
    for (size_t i = 0; i < frames.count; i++) {
        buffer_add(&trial->outcome, frames.items[i].name);
        if (frames.items[i].file.size)
            buffer_format(&trial->outcome, ":%.*s:%u", SLICE_ARGS(frames.items[i].file),
                          frames.items[i].line);
        buffer_add_byte(&trial->outcome, i + 1 < frames.count ? ';' : '\n');
    }
    ARRAY_FREE(&frames);
}

void fuzz_elf(struct trial *trial)
{
    struct binary binary = binary_open(trial, fuzz_file(trial->bytes));
    struct elf_file *file = elf_file_copy(trial->bytes);
    uint64_t offset = choose(trial, 8), address;
    for (size_t i = 0, left = 8; file && left && i < file->sections.count; i++) {
        const GElf_Shdr *header = &file->sections.items[i].header;
        if (!(header->sh_flags & SHF_EXECINSTR))
            continue;
        left--;
        for (uint64_t j = 0; j < MIN(header->sh_size / 4, PROBES); j++)
            probe(trial, &binary, header->sh_addr + offset + j * MAX(header->sh_size / PROBES, 4));
    }
    if (module_address_of(binary.module, choose(trial, 14), &address))
        probe(trial, &binary, address);
    elf_file_close(file);
    binary_close(&binary);
}

/* Makes an executable whose data goes by each of `names`, and returns its path. */
static const char *make_binary(unsigned machine, struct slice code, struct slice data,
                               struct slice names)
{
    struct {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
        Elf64_Shdr sections[6];
        char names[60];
        uint32_t note[5];
        char code[CODE_SIZE];
    } head = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
         ET_EXEC,
         machine,
         EV_CURRENT,
         .e_phoff = sizeof head.header,
         .e_shoff = offsetof(typeof(head), sections),
         .e_ehsize = sizeof head.header,
         sizeof head.segment,
         1,
         sizeof *head.sections,
         .e_shnum = 2,
         .e_shstrndx = 1},
        {PT_LOAD, PF_R | PF_X, offsetof(typeof(head), code), CODE, CODE, CODE_SIZE + data.size},
        {[1] = {.sh_type = SHT_STRTAB,
                .sh_offset = offsetof(typeof(head), names),
                sizeof head.names}},
    };
    /* Without a build id, each look-up would ask the system whether the file has changed. */
    memcpy(head.note, "\4\0\0\0\4\0\0\0\3\0\0\0GNU\0fuzz", sizeof head.note);
    head.sections[head.header.e_shnum++] = (Elf64_Shdr){
        .sh_type = SHT_NOTE, .sh_offset = offsetof(typeof(head), note), sizeof head.note};
    static_assert(offsetof(typeof(head), code) + CODE_SIZE == sizeof head, "the data follows");
    memcpy(head.code, code.data, code.size);
    memcpy(head.names + 1, names.data, names.size);
    for (size_t name = 1; head.names[name]; name += strlen(head.names + name) + 1)
        head.sections[head.header.e_shnum++] =
            (Elf64_Shdr){name, SHT_PROGBITS, SHF_ALLOC, DATA, sizeof head, data.size};

    struct buffer file = {0};
    buffer_add(&file, KEY_OF(head));
    buffer_add(&file, data);
    const char *path = fuzz_file(buffer_slice(&file));
    buffer_deinit(&file);
    return path;
}

static const struct unwind_cpu *choose_cpu(struct trial *trial)
{
    return choose(trial, 1) ? &unwind_aarch64 : &unwind_x86_64;
}

/* The bytes are the tables and the module's description, loaded at DATA. */
void fuzz_go(struct trial *trial)
{
    struct slice names = choose(trial, 1) ? SLICE(".go.buildinfo\0.data.rel.ro\0.go.module")
                                          : SLICE(".go.buildinfo\0.gopclntab\0.noptrdata");
    const char *path = make_binary(choose_cpu(trial)->machine, SLICE(""), trial->bytes, names);
    struct binary binary = binary_open(trial, path);
    for (uint64_t address = CODE + choose(trial, 4); address < DATA; address += FUNCTION_SIZE)
        probe(trial, &binary, address);
    binary_close(&binary);
}

/* libdw makes a table as long as the highest register number that an instruction gives, up to
 * 2 GiB. That would be every run's first find, so these numbers are kept to one byte. */
static void add_instructions(struct buffer *section, struct slice instructions)
{
    static const char take_register[] = {DW_CFA_offset_extended,
                                         DW_CFA_restore_extended,
                                         DW_CFA_undefined,
                                         DW_CFA_same_value,
                                         DW_CFA_register,
                                         DW_CFA_expression,
                                         DW_CFA_offset_extended_sf,
                                         DW_CFA_val_offset,
                                         DW_CFA_val_offset_sf,
                                         DW_CFA_val_expression,
                                         DW_CFA_GNU_negative_offset_extended};
    char byte = 0;
    for (size_t i = 0; i < instructions.size; i++) {
        int mask = memchr(take_register, byte, sizeof take_register) ? 0x7f : 0xff;
        byte = (char)(instructions.data[i] & mask);
        buffer_add_byte(section, byte);
    }
}

/* An entry of .eh_frame: its size, its fields, and instructions that are padded with no-ops. */
static void add_entry(struct buffer *section, struct slice fields, struct slice instructions)
{
    size_t padding = -(fields.size + instructions.size) % 4;
    uint32_t size = (uint32_t)(fields.size + instructions.size + padding);
    buffer_add(section, KEY_OF(size));
    buffer_add(section, fields);
    add_instructions(section, instructions);
    buffer_add(section, slice_take(SLICE("\0\0\0"), padding));
}

/* Takes a count of functions, the common instructions and then each function's code and own
 * instructions. Each piece of bytes follows its size. Returns the executable's path. */
static const char *make_rules(struct trial *trial, const struct unwind_cpu *cpu,
                              struct cursor *input)
{
    /* An id of 0, version 1, augmentation, the factors for code and data, the return address's
     * column, and addresses of four bytes. */
    struct buffer section = {0}, common = {0};
    buffer_add(&common,
               choose(trial, 1) ? SLICE("\0\0\0\0\1zRS\0\1\x78") : SLICE("\0\0\0\0\1zR\0\1\x78"));
    buffer_add_byte(&common, (char)(cpu->return_address ^ choose(trial, 6)));
    buffer_add(&common, SLICE("\1\3"));
    unsigned count = cursor_u8(input) % (CODE_SIZE / FUNCTION_SIZE);
    add_entry(&section, buffer_slice(&common), cursor_bytes(input, cursor_u8(input)));

    char code[CODE_SIZE] = {0};
    for (unsigned i = 0; i < count; i++) {
        struct slice bytes = slice_take(cursor_bytes(input, cursor_u8(input)), FUNCTION_SIZE);
        memcpy(code + i * FUNCTION_SIZE, bytes.data, bytes.size);
        uint32_t fields[] = {section.size + 4, CODE + i * FUNCTION_SIZE, FUNCTION_SIZE, 0};
        struct slice instructions = cursor_bytes(input, cursor_u8(input));
        if (instructions.size)
            add_entry(&section, KEY_OF(fields), instructions);
    }
    buffer_add(&section, SLICE("\0\0\0\0"));
    const char *path =
        make_binary(cpu->machine, KEY_OF(code), buffer_slice(&section), SLICE(".eh_frame"));
    buffer_deinit(&section);
    buffer_deinit(&common);
    return path;
}

struct walker {
    struct trial *trial;
    struct binary binary;
    struct unwind_rule rules[2]; /* a frame's is still in use while its caller's is fetched */
    size_t visits;
};

/* The code is mapped nearly everywhere, so that most words can be returned to. */
static const struct unwind_rule *visit(void *context, uint64_t address)
{
    struct walker *walker = context;
    if (address < CODE)
        return nullptr;
    buffer_format(&walker->trial->outcome, "%" PRIx64 " ", address);
    struct unwind_rule *rule = &walker->rules[walker->visits++ % 2];
    *rule = unwind_rule_at(walker->binary.cpu, walker->binary.module, CODE + address % CODE_SIZE);
    return rule;
}

/* After the rules come the program counter, which registers are known, those, and the stack. */
void fuzz_unwind(struct trial *trial)
{
    static const char *const endings[] = {"root", "end of copy", "no rule", "no module"};
    const struct unwind_cpu *cpu = choose_cpu(trial);
    struct cursor input = cursor_over(trial->bytes);
    const char *path = make_rules(trial, cpu, &input);
    struct walker walker = {trial, binary_open(trial, path)};
    struct unwind_request request = {cpu, {CODE + cursor_u8(&input)}, .visit = visit, &walker};
    request.address_mask = choose(trial, 1) ? UINT64_MAX >> 16 : UINT64_MAX;
    unwind_set(&request.frame, cpu->stack_pointer, STACK);
    for (uint32_t known = cursor_u32(&input), number = 0; known; known >>= 1, number++)
        if (known & 1)
            unwind_set(&request.frame, number, cursor_u64(&input));
    request.stack = input.rest;

    buffer_format(&trial->outcome, "%s\n", endings[unwind_stack(&request)]);
    MUST(walker.visits <= request.stack.size / 8 + 3);
    binary_close(&walker.binary);
}
