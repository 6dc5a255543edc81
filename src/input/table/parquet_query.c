#include "input/table/parquet_query.h"

#ifdef IBC_HAVE_DUCKDB

#include "base/memory.h"
#include "base/numbers.h"

#include <duckdb.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ibc_parquet {
    const char *name;
    int descriptor; /* DuckDB would take a path's * or [ for a pattern, and its x=1 for a column */
    duckdb_database database;
    duckdb_connection connection;
    duckdb_prepared_statement statement;
    duckdb_result result;
    duckdb_data_chunk chunk;
    idx_t row;
};

static ibc_status refuse(const ibc_parquet *parquet, const char *error)
{
    error = error ? error : "no reason given";
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: cannot be read as Parquet (%.*s); copy or download it again",
                    parquet->name, (int)strcspn(error, "\n"), error);
}

ibc_status ibc_parquet_open(const ibc_stream_origin *origin, ibc_parquet **parquet)
{
    /* One thread keeps to one group of rows in memory. Nothing is fetched, and nothing written. */
    static const char *const SETTINGS[][2] = {{"threads", "1"},
                                              {"autoinstall_known_extensions", "false"},
                                              {"autoload_known_extensions", "false"},
                                              {"temp_directory", ""}};
    ibc_parquet *self = *parquet = ibc_allocate(1, sizeof *self);
    if (!self)
        return IBC_ERROR_MEMORY;
    self->name = origin->name;
    self->descriptor = open(origin->path, O_RDONLY | O_CLOEXEC);
    if (self->descriptor < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open: %s", origin->name, strerror(errno));
    duckdb_config config = NULL;
    bool started = duckdb_create_config(&config) == DuckDBSuccess;
    for (int i = 0; started && i < IBC_COUNT_OF(SETTINGS); i++)
        started = duckdb_set_config(config, SETTINGS[i][0], SETTINGS[i][1]) == DuckDBSuccess;
    started = started && duckdb_open_ext(NULL, &self->database, config, NULL) == DuckDBSuccess &&
              duckdb_connect(self->database, &self->connection) == DuckDBSuccess;
    duckdb_destroy_config(&config);
    return started ? IBC_OK
                   : IBC_FAIL(IBC_ERROR_SYSTEM, "%s: cannot start DuckDB to read it", origin->name);
}

static void end_query(ibc_parquet *parquet)
{
    duckdb_destroy_data_chunk(&parquet->chunk);
    duckdb_destroy_result(&parquet->result);
    duckdb_destroy_prepare(&parquet->statement);
}

ibc_status ibc_parquet_query(ibc_parquet *parquet, const char *select)
{
    end_query(parquet);
    char *query =
        ibc_text_format("%s FROM read_parquet('/dev/fd/%d')", select, parquet->descriptor);
    if (!query)
        return IBC_ERROR_MEMORY;
    duckdb_state state = duckdb_prepare(parquet->connection, query, &parquet->statement);
    free(query);
    if (state != DuckDBSuccess)
        return refuse(parquet, duckdb_prepare_error(parquet->statement));
    if (duckdb_execute_prepared_streaming(parquet->statement, &parquet->result) != DuckDBSuccess)
        return refuse(parquet, duckdb_result_error(&parquet->result));
    return IBC_OK;
}

ibc_status ibc_parquet_next(ibc_parquet *parquet, bool *found)
{
    *found = parquet->chunk && ++parquet->row < duckdb_data_chunk_get_size(parquet->chunk);
    if (*found)
        return IBC_OK;
    duckdb_destroy_data_chunk(&parquet->chunk);
    parquet->chunk = duckdb_stream_fetch_chunk(parquet->result);
    parquet->row = 0;
    *found = parquet->chunk && duckdb_data_chunk_get_size(parquet->chunk) > 0;
    const char *error = duckdb_result_error(&parquet->result);
    return error ? refuse(parquet, error) : IBC_OK;
}

static bool is_null(duckdb_vector vector, idx_t row)
{
    uint64_t *validity = duckdb_vector_get_validity(vector);
    return validity && !duckdb_validity_row_is_valid(validity, row);
}

const char *ibc_parquet_bytes(const ibc_parquet *parquet, int64_t column, int64_t *count)
{
    duckdb_vector vector = duckdb_data_chunk_get_vector(parquet->chunk, (idx_t)column);
    *count = 0;
    if (is_null(vector, parquet->row))
        return NULL;
    const duckdb_string_t *text = (duckdb_string_t *)duckdb_vector_get_data(vector) + parquet->row;
    *count = text->value.inlined.length;
    return duckdb_string_is_inlined(*text) ? text->value.inlined.inlined : text->value.pointer.ptr;
}

const void *ibc_parquet_list(const ibc_parquet *parquet, int64_t column, size_t element_bytes,
                             int64_t *count)
{
    duckdb_vector vector = duckdb_data_chunk_get_vector(parquet->chunk, (idx_t)column);
    *count = 0;
    if (is_null(vector, parquet->row))
        return NULL;
    duckdb_list_entry list = ((duckdb_list_entry *)duckdb_vector_get_data(vector))[parquet->row];
    duckdb_vector values = duckdb_list_vector_get_child(vector);
    *count = (int64_t)list.length;
    for (idx_t i = 0; i < list.length && duckdb_vector_get_validity(values); i++)
        if (is_null(values, list.offset + i))
            return NULL;
    return (const char *)duckdb_vector_get_data(values) + list.offset * element_bytes;
}

void ibc_parquet_close(ibc_parquet *parquet)
{
    if (!parquet)
        return;
    end_query(parquet);
    duckdb_disconnect(&parquet->connection);
    duckdb_close(&parquet->database);
    if (parquet->descriptor >= 0)
        close(parquet->descriptor);
    free(parquet);
}

#endif
