/* The strings, mappings, functions and locations of one pprof message, added as they are used. */
#pragma once

#include "lib/format/pprof.h"
#include "render/pprof/encoder.h"

struct pprof_tables {
    const struct pprof_encoder *encoder;
    struct arena arena; /* for all of the message */
    struct interner strings, function_keys;
    ARRAY(Pprof__Mapping *) mappings;
    ARRAY(Pprof__Function *) functions;
    ARRAY(Pprof__Location *) locations;
    uint32_t *mapping_ids;  /* by module id */
    uint32_t *location_ids; /* by node of the encoder's locations */
    struct buffer scratch;
};

void pprof_tables_init(struct pprof_tables *tables, const struct pprof_encoder *encoder);
void pprof_tables_deinit(struct pprof_tables *tables);

/* Returns a copy of `object` that lives as long as the tables. */
#define PPROF_KEEP(tables, object)                                                                 \
    memcpy(arena_allocate(&(tables)->arena, sizeof(object)), &(object), sizeof(object))

/* Returns the index of `text`, made valid UTF-8. */
uint32_t pprof_tables_string(struct pprof_tables *tables, struct slice text);

/* Returns the id of one of the encoder's locations. Its root stands for PPROF_NO_STACK. */
uint32_t pprof_tables_location(struct pprof_tables *tables, node_id location);

/* Points `message` at the tables, after which nothing may be added. */
void pprof_tables_attach(struct pprof_tables *tables, Pprof__Profile *message);
