/* The main loop: read the input, step the game at its own fixed rate, and paint a frame between two steps. */
#include "common/terminal.h"
#include "session.h"

#include <SDL.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#define SLOW_MOTION 0.2
#define RELOAD_CHECK_SECONDS 0.25
/* After a longer frame the game falls behind, and does not rush to catch up. */
#define LONGEST_FRAME 0.1
/* How long the world goes on once the game is won or lost. */
#define EPILOGUE_SECONDS 0.8

static void show_message(Session *session, uint32_t color, const char *text) {
    memmove(session->messages + 1, session->messages, (MAX_MESSAGES - 1) * sizeof(Message));
    session->messages[0] = (Message){.shown_at = wall_seconds(NULL), .color = color};
    snprintf(session->messages[0].text, sizeof session->messages[0].text, "%s", text);
}

static void report(const Session *session, const char *text) {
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
    show_message(session, color, text);
    report(session, text);
}

/* After the world was replaced, or its assets. */
static void show_afresh(Session *session) {
    pk_agent_info player;
    view_reset(&session->view, &session->game);
    cairo_surface_destroy(session->map);
    session->map = NULL;
    session->owed = 0;
    session->controls = (Controls){.crouch = game_get_player(&session->game, &player) && player.crouched};
}

static void greet(Session *session) {
    const Game *game = &session->game;
    Buffer title = {0};
    buffer_add_safe(&title, game->rules.title ? game->rules.title : game->path);
    buffer_add(&title, " - Picket");
    window_set_title(&session->window, title.text);
    memset(session->messages, 0, sizeof session->messages);
    session->paused = session->slow = session->firing = false;
    session->view.selected.bits = 0;
    show_afresh(session);
    report(session, title.text);
    buffer_free(&title);
}

void session_start(Session *session, const char *path) {
    if (game_open(&session->game, path)) {
        greet(session);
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
    report(session, "Menu");
}

void session_restart(Session *session) {
    pk_error error;
    bool restarted = game_restart(&session->game, &error) == PK_OK;
    show_afresh(session);
    session->paused = false;
    memset(session->messages, 0, sizeof session->messages);
    session_notice(session, restarted ? COLOR_TEXT : COLOR_RED, "%s", restarted ? "Restarted" : error.message);
}

/* FOLDER/NAME, where NAME is the scenario's. That of a file ends in a hash of its place, so namesakes keep apart. */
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
    if (status == PK_OK) show_afresh(session);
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

static void follow_edits(Session *session) {
    Reload reload = game_reload(&session->game);
    if (reload == RELOAD_REFUSED) report(session, session->game.problems.text);
    if (reload == RELOAD_UNCHANGED || reload == RELOAD_REFUSED) return;
    show_afresh(session);
    session_notice(session, COLOR_GREEN, reload == RELOAD_LIVE ? "Reloaded" : "Restarted on the new level");
}

static void show_events(Session *session) {
    const pk_sandbox *sandbox = session->game.sandbox;
    uint32_t count;
    const pk_event *events = pk_sandbox_get_events(sandbox, &count);
    for (const pk_event *event = events; event < events + count; event++) {
        if (event->kind != PK_EVENT_LOG && event->kind != PK_EVENT_WARNING) continue;
        char text[sizeof session->messages[0].text];
        const char *name = pk_sandbox_get_name(sandbox, event->agent);
        snprintf(text, sizeof text, "%s: %s", name ? name : event->name, event->text);
        show_message(session, event->kind == PK_EVENT_LOG ? COLOR_TEXT : COLOR_GOLD, text);
    }
}

static void step(Session *session) {
    Controls *controls = &session->controls;
    pk_error error;
    if (game_step(&session->game, controls, &error) != PK_OK) {
        session->paused = true;
        session_notice(session, COLOR_RED, "%s", error.message);
    }
    controls->throw_stone = controls->use = controls->order_fire = controls->next_formation = false;
    controls->shoot = session->firing;
    view_note_step(&session->view);
    show_events(session);
    if (session->options->on_step) session->options->on_step(session->options->user, session->game.sandbox);
}

static bool has_stopped(const Session *session) {
    const Progress *progress = game_progress(&session->game);
    return session->paused || (progress->outcome != PLAYING &&
                               pk_world_get_time(session->game.world) > progress->ended_at + EPILOGUE_SECONDS);
}

static void run_game(Session *session, double elapsed) {
    double dt = pk_sandbox_get_dt(session->game.sandbox), deadline = wall_seconds(NULL) + LONGEST_FRAME;
    for (; session->single_steps; session->single_steps--) step(session);
    session->owed += fmin(elapsed, LONGEST_FRAME) * (session->slow ? SLOW_MOTION : 1);
    for (; session->owed >= dt && !has_stopped(session) && wall_seconds(NULL) < deadline; session->owed -= dt)
        step(session);
    session->owed = has_stopped(session) ? dt : fmin(session->owed, dt);
    view_advance(&session->view, session->owed / dt);
}

static void frame_world(Session *session) {
    const Window *window = &session->window;
    double top = round(TOP_BAR * window->point), bottom = round(BOTTOM_BAR * window->point);
    view_frame(&session->view, (Box){0, top, window->width, window->height - top - bottom}, window->point);
}

static void paint(Session *session, cairo_t *cr) {
    const Window *window = &session->window;
    if (session->game.sandbox) {
        frame_world(session);
        view_paint(&session->view, cr);
    }
    cairo_scale(cr, window->point, window->point);
    (session->game.sandbox ? hud_paint : menu_paint)(session, cr, window->width / window->point,
                                                     window->height / window->point);
}

static void run(Session *session) {
    double last_frame = wall_seconds(NULL), last_check = last_frame;
    while (!session->quit) {
        double now = wall_seconds(NULL);
        input_poll(session);
        window_fit(&session->window);
        if (session->game.sandbox && now > last_check + RELOAD_CHECK_SECONDS) {
            last_check = now;
            follow_edits(session);
        }
        if (session->game.sandbox) {
            frame_world(session);
            input_steer(session);
            run_game(session, now - last_frame);
        }
        last_frame = now;
        cairo_t *cr = window_begin(&session->window);
        paint(session, cr);
        session->frame_seconds += (wall_seconds(NULL) - now - session->frame_seconds) / 20;
        window_show(&session->window, cr);
    }
}

bool play(const PlayOptions *options) {
    Session *session = allocate_or_exit(1, sizeof *session);
    pk_error error;
    session->options = options;
    bool ready = !options->path || game_open(&session->game, options->path);
    if (!ready) fputs(session->game.problems.text, stderr);
    if (ready && !window_open(&session->window, &error)) {
        complain("%s", error.message);
        ready = false;
    }
    if (ready) {
        if (options->path)
            greet(session);
        else
            report(session, "Menu");
        run(session);
    }
    view_free(&session->view);
    game_close(&session->game);
    menu_free(&session->menu);
    cairo_surface_destroy(session->map);
    window_close(&session->window);
    free(session);
    return ready;
}
