/* The studio's requests, one a line as `ROUTE?QUERY BODY`, given straight to its routes: HTTP is CivetWeb's to read.
 * Every answer must be JSON. */
#include "fuzz.h"

#include "studio/routes.h"
#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MOST_REQUESTS = 4
};

static const char scenario[] =
    "{picket: 1, include: [stock:guard, stock:squad], step_rate: 10, duration: 1, formations: {ring: {shape: circle}},"
    " level: {grid: \"......\\n..#...\\n......\\n\", lights: [{at: [1, 1]}], doors: [{from: [2.5, 0], to: [2.5, 1]}]},"
    " agents: [{name: a, type: guard, at: [0.5, 2.5], facing: 90}, {name: b, type: player, at: [4, 2.5]}],"
    " squads: [{name: s, leader: b, members: {healer: 1}}],"
    " timeline: [{t: 0.1, agent: b, damage: 30}, {t: 0.7, agent: a, remove: true}]}";

static void make_seeds(SeedFn add) {
    static const char *const seeds[] = {
        "status?t=0.5\ncast\nlevel?t=0\nfile?path=a.yaml",
        "frame?t=0.3&layers=4094&agent=0&tolerance=0.1",
        "tracks?from=0&to=1&columns=40&agents=0,1,2\nevent?t=0.2&way=1&agent=0&agents=0,2",
        "agent?t=0.4&agent=0&about=1\nagent?t=0.9&agent=2",
        "tree?t=0.2&tree=1\nscores?t=0.5&agent=2&from=0&to=1&samples=5",
        "texts\nformation-slots?formation=r%69ng&count=7",
        "curve-samples {\"curve\":\"{keys: [[0, 0, 0, 1], [1, 1, inf, 0]]}\",\"inputs\":[0,0.5,1e30]}",
        "curve-samples {\"curve\":\"{shape: logistic, steepness: 9}\",\"inputs\":[-1,2]}\nvocabulary",
        "marks?from=0&to=1&agent=1&squad=1\nmarks?from=0&to=1\nverdicts\naudit",
        "level?t=0&solid=1\nframe?t=0.3&layers=4095&agent=2&tolerance=1&solid=1\nearlier-work",
        "input-range {\"input\":\"target.health\",\"agents\":[0,1]}\ndrop-earlier-work {\"name\":\"x\"}",
        ("drafts?t=0 {\"drafts\":{\"a.yaml\":\"{picket: 1, duration: 0.1, include: [b.yaml]}\"}}\n"
         "drafts?t=0&revision=1 {\"drafts\":{\"b.yaml\":\"picket: 1\"},\"bases\":{\"b.yaml\":\"\"}}\ntexts\n"
         "save {\"files\":[{\"path\":\"b.yaml\",\"version\":\"\",\"text\":\"picket: 1\"}]}"),
        "drafts?t=0 {\"drafts\":{\"a.yaml\":\"picket: 1\\nagnets: 3\"}}\nstatus?t=0\nfile?path=a.yaml",
    };
    for (uint32_t i = 0; i < PK_COUNT(seeds); i++) add(bytes_of_text(seeds[i]));
}

/* A draft may include any path, and a save then writes it. With no slash it stays in the scratch folder. */
static bool has_slash(json_t *value) {
    if (json_is_string(value)) return strpbrk(json_string_value(value), "/\\") != NULL;
    const char *key;
    json_t *part;
    json_object_foreach(value, key, part) {
        if (strpbrk(key, "/\\") || has_slash(part)) return true;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (has_slash(json_array_get(value, i))) return true;
    return false;
}

static char *cut_at(char *text, char mark) {
    char *found = strchr(text, mark);
    if (!found) return text + strlen(text);
    *found = 0;
    return found + 1;
}

static bool ask(Source *source, char *line) {
    const char *body_text = cut_at(line, ' '), *query = cut_at(line, '?');
    const Route *route = route_find(line);
    if (!route || (route->needs_run && !source->run)) return false;
    bool posts = !strcmp(route->method, "POST");
    json_t *body = posts ? json_loads(body_text, 0, NULL) : NULL;
    Request request = {source, query, body, HTTP_BAD_REQUEST};
    if (!posts || (json_is_object(body) && !has_slash(body))) {
        request.status = HTTP_OK;
        route->answer(&request);
        Buffer text = {0};
        request_finish(&request, &text);
        json_t *answer = json_loadb(text.text, text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        REQUIRE(answer);
        json_decref(answer);
        buffer_free(&text);
    }
    const json_t *saved = json_object_get(body, "files");
    for (size_t i = 0; !strcmp(line, "save") && !has_slash(body) && i < json_array_size(saved); i++) {
        const char *path = json_string_value(json_object_get(json_array_get(saved, i), "path"));
        if (path) unlink(path);
    }
    json_decref(body);
    return request.status == HTTP_OK;
}

static bool run(Bytes input) {
    static Source source;
    int home = open(".", O_RDONLY);
    REQUIRE(home >= 0 && chdir(test_scratch_path("")) == 0);
    /* Unsaved work is copied there, and not to the home folder. */
    setenv("XDG_STATE_HOME", test_scratch_path(""), 1);
    /* So that no input depends on the one before. */
    if (source.attempt_number != 1 || access("a.yaml", F_OK) != 0) {
        json_object_clear(source.drafts);
        source.draft_revision++;
        source_close(&source);
        test_write_file("a.yaml", scenario, sizeof scenario - 1);
        source_open(&source, "a.yaml");
        REQUIRE_THAT(source.run, source.failure.message);
    }
    Buffer text = {0};
    buffer_add(&text, "");
    buffer_add_bytes(&text, input.at, input.size);
    bool taken = true;
    char *line = text.text;
    for (uint32_t i = 0; i < MOST_REQUESTS && *line; i++) {
        char *next = cut_at(line, '\n');
        taken &= ask(&source, line);
        line = next;
    }
    buffer_free(&text);
    REQUIRE(fchdir(home) == 0 && close(home) == 0);
    return taken;
}

const FuzzTarget fuzz_studio = {"studio", make_seeds, run};
