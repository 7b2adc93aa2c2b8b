/* What keys and clicks ask of the session: starting and leaving a game, saves, recordings and notices. */
#include "session.h"

#include "common/terminal.h"

#include <SDL.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

void session_show_message(Session *session, uint32_t color, const char *text) {
    memmove(session->messages + 1, session->messages, (MAX_MESSAGES - 1) * sizeof(Message));
    session->messages[0] = (Message){.shown_at = wall_seconds(NULL), .color = color};
    snprintf(session->messages[0].text, sizeof session->messages[0].text, "%s", text);
}

void session_report(const Session *session, const char *text) {
    const PlayOptions *options = session->options;
    double time = session->game.sandbox ? pk_world_get_time(session->game.world) : 0;
    if (options->on_notice) options->on_notice(options->user, time, text);
}

void session_notice(Session *session, uint32_t color, const char *format, ...) {
    char text[sizeof session->messages[0].text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    session_show_message(session, color, text);
    session_report(session, text);
}

void session_reset_view(Session *session) {
    pk_agent_info player;
    view_reset(&session->view, &session->game);
    cairo_surface_destroy(session->map);
    session->map = NULL;
    session->accumulator = 0;
    session->controls = (Controls){.crouch = game_get_player(&session->game, &player) && player.crouched};
}

void session_enter_game(Session *session) {
    const Game *game = &session->game;
    Buffer title = {0};
    buffer_add_safe(&title, game->rules.title ? game->rules.title : game->path);
    buffer_add(&title, " - Picket");
    window_set_title(&session->window, title.text);
    memset(session->messages, 0, sizeof session->messages);
    session->paused = session->slow = session->firing = false;
    session->view.selected.bits = 0;
    session_reset_view(session);
    session_report(session, title.text);
    buffer_free(&title);
}

void session_start(Session *session, const char *path) {
    if (game_open(&session->game, path)) {
        session_enter_game(session);
        return;
    }
    const char *problems = session->game.problems.text;
    session_notice(session, COLOR_RED, "%.*s", (int)strcspn(problems, "\n"), problems);
    game_close(&session->game);
}

void session_leave(Session *session) {
    view_free(&session->view);
    game_close(&session->game);
    memset(session->messages, 0, sizeof session->messages);
    window_set_title(&session->window, "Picket");
    session_report(session, "Menu");
}

void session_restart(Session *session) {
    pk_error error;
    bool restarted = game_restart(&session->game, &error) == PK_OK;
    session_reset_view(session);
    session->paused = false;
    memset(session->messages, 0, sizeof session->messages);
    session_notice(session, restarted ? COLOR_TEXT : COLOR_RED, "%s", restarted ? "Restarted" : error.message);
}

/* FOLDER/NAME, where NAME is the scenario's. For a file it ends in a hash of the path, so that two scenarios
 * with one name do not share saves. */
static Buffer file_stem(const Session *session) {
    const char *path = session->game.path, *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : pk_stock_get_text(path) && strchr(path, ':') ? strchr(path, ':') + 1 : path;
    char *own_folder = session->options->folder ? NULL : SDL_GetPrefPath("", "picket"), *place = realpath(path, NULL);
    Buffer stem = {0};
    if (session->options->folder) buffer_format(&stem, "%s/", session->options->folder);
    buffer_format(&stem, "%s%.*s", own_folder ? own_folder : "", (int)strcspn(name, "."), name);
    if (place) buffer_format(&stem, "-%04x", SDL_crc16(0, place, strlen(place)));
    SDL_free(own_folder);
    free(place);
    return stem;
}

static void tell_result(Session *session, pk_status status, const pk_error *error, const char *done, Buffer *path) {
    if (status == PK_OK)
        session_notice(session, COLOR_GREEN, "%s %s", done, path->text);
    else
        session_notice(session, COLOR_RED, "%s", error->message);
    buffer_free(path);
}

void session_save(Session *session) {
    pk_error error;
    if (game_progress(&session->game)->outcome != PLAYING) {
        session_notice(session, COLOR_GOLD, "The game is over, so the last save is kept");
        return;
    }
    Buffer path = file_stem(session);
    buffer_add(&path, ".save");
    tell_result(session, game_save(&session->game, path.text, &error), &error, "Saved", &path);
}

void session_load(Session *session) {
    pk_error error = {.message = "Nothing is saved yet: F5 saves"};
    struct stat info;
    Buffer path = file_stem(session);
    buffer_add(&path, ".save");
    pk_status status = stat(path.text, &info) == 0 ? game_load(&session->game, path.text, &error) : PK_ERROR_NOT_FOUND;
    if (status == PK_OK) session_reset_view(session);
    tell_result(session, status, &error, "Loaded", &path);
}

void session_record(Session *session) {
    pk_error error;
    struct stat info;
    Buffer stem = file_stem(session), path = {0};
    for (int number = 1; number == 1 || stat(path.text, &info) == 0; number++) {
        buffer_clear(&path);
        buffer_format(&path, "%s-%d.rec", stem.text, number);
    }
    tell_result(session, game_write_recording(&session->game, path.text, &error), &error, "Recorded", &path);
    buffer_free(&stem);
}
