#include "obj_text.h"

#include <string.h>
#include <strings.h>

enum {
    MAX_FACE_CORNERS = 1024
};

typedef struct ObjText {
    LIST(char) out;
    bool out_of_memory;
    uint32_t vertex_count, triangle_count;
    long highest_index;
    uint32_t line, line_of_highest;
    pk_error cause;
} ObjText;

static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, " \t");
    char *end = word + strcspn(word, " \t");
    *rest = *end ? end + 1 : end;
    *end = 0;
    return *word ? word : NULL;
}

static void put_word(ObjText *obj, const char *word, size_t length) {
    obj->out_of_memory |= !LIST_RESERVE(obj->out, length + 2);
    if (obj->out_of_memory) return;
    if (word[0] == '.') obj->out.at[obj->out.count++] = '0';
    memcpy(obj->out.at + obj->out.count, word, length);
    obj->out.count += (uint32_t)length;
    obj->out.at[obj->out.count++] = ' ';
}

static pk_status tidy_vertex(ObjText *obj, char *rest) {
    for (int i = 0; i < 3; i++) {
        const char *word = next_word(&rest);
        double number;
        if (!word) return pk_error_set(&obj->cause, PK_ERROR_FORMAT, "a vertex needs three coordinates");
        if (!pk_number_parse(word, &number)) {
            return pk_error_set(&obj->cause, PK_ERROR_FORMAT,
                                "the coordinate '%.40s' is not a finite number such as 1.5 (NaN is not allowed)", word);
        }
        put_word(obj, word, strlen(word));
    }
    obj->vertex_count++;
    return PK_OK;
}

static pk_status tidy_face(ObjText *obj, char *rest) {
    uint32_t corners = 0;
    for (const char *word; (word = next_word(&rest)); corners++) {
        char *end;
        long index = strtol(word, &end, 10);
        if ((*end && *end != '/') || index == 0 || index < -(long)obj->vertex_count) {
            return pk_error_set(&obj->cause, PK_ERROR_FORMAT, "'%.40s' is not the number of a vertex", word);
        }
        if (index > obj->highest_index) {
            obj->highest_index = index;
            obj->line_of_highest = obj->line;
        }
        while (*word == '+' || *word == '0') word++;
        put_word(obj, word, (size_t)(end - word));
    }
    if (corners < 3) return pk_error_set(&obj->cause, PK_ERROR_FORMAT, "a face needs three corners");
    if (corners > MAX_FACE_CORNERS) {
        return pk_error_set(&obj->cause, PK_ERROR_LIMIT, "a face has more corners than the limit of %d",
                            MAX_FACE_CORNERS);
    }
    obj->triangle_count += corners - 2;
    if (obj->triangle_count <= PK_MAX_MESH_TRIANGLES) return PK_OK;
    return pk_error_set(&obj->cause, PK_ERROR_LIMIT, "more triangles than the limit of %d", PK_MAX_MESH_TRIANGLES);
}

static pk_status tidy_line(ObjText *obj, char *line) {
    line[strcspn(line, "#")] = 0;
    const char *keyword = next_word(&line);
    bool vertex = keyword && strcasecmp(keyword, "v") == 0, face = keyword && strcasecmp(keyword, "f") == 0;
    if (!vertex && !face) return PK_OK;
    put_word(obj, vertex ? "v" : "f", 1);
    pk_status status = vertex ? tidy_vertex(obj, line) : tidy_face(obj, line);
    if (obj->out_of_memory) return pki_bake_no_memory(&obj->cause);
    obj->out.at[obj->out.count - 1] = '\n';
    return status;
}

/* Ends the line at `start` with a zero, joining those that a backslash continues, and returns the next. */
static char *cut_line(char *start, uint32_t *lines) {
    char *end = start + strcspn(start, "\n");
    for (++*lines; *end && end > start && end[-1] == '\\' && *start != '#'; ++*lines) {
        end[-1] = end[0] = ' ';
        end += strcspn(end, "\n");
    }
    *end = 0;
    return end + 1;
}

static pk_status tidy_lines(ObjText *obj, const char *name, char *text, size_t size, pk_error *error) {
    if (strlen(text) != size)
        return pk_error_set(error, PK_ERROR_FORMAT,
                            "%s: not an OBJ file: it has a NUL byte; if it is text, save it as UTF-8", name);
    pk_status status = PK_OK;
    for (char *line = text, *next; status == PK_OK && line < text + size; line = next) {
        next = cut_line(line, &obj->line);
        status = tidy_line(obj, line);
    }
    if (status != PK_OK) return pk_error_set(error, status, "%s:%u: %s", name, obj->line, obj->cause.message);
    if (obj->highest_index > (long)obj->vertex_count) {
        return pk_error_set(error, PK_ERROR_FORMAT, "%s:%u: a face uses vertex %ld, but there are only %u", name,
                            obj->line_of_highest, obj->highest_index, obj->vertex_count);
    }
    if (!obj->triangle_count) obj->out.count = 0;
    return PK_OK;
}

pk_status pki_obj_read(pk_files *files, const char *path, char **data, size_t *size, pk_error *error) {
    char *text;
    ObjText obj = {0};
    pk_status status = pk_files_read_text(files, path, PK_MAX_MESH_SIZE, &text, size, error);
    if (status == PK_OK) status = tidy_lines(&obj, path, text, *size, error);
    pk_files_release(text);
    *data = obj.out.at;
    *size = obj.out.count;
    return status;
}
