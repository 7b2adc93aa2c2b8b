/* The main loop: read the input, step the game at its own fixed rate, and paint a frame between two steps. */
#include "common/terminal.h"
#include "session.h"

#define SLOW_MOTION 0.2
#define RELOAD_CHECK_SECONDS 0.25
/* After a longer frame the game falls behind, and does not rush to catch up. */
#define LONGEST_FRAME 0.1
/* How long the world goes on once the game is won or lost. */
#define EPILOGUE_SECONDS 0.8

static void follow_edits(Session *session) {
    Reload reload = game_reload(&session->game);
    if (reload == RELOAD_REFUSED) session_report(session, session->game.problems.text);
    if (reload == RELOAD_UNCHANGED || reload == RELOAD_REFUSED) return;
    session_reset_view(session);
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
        session_show_message(session, event->kind == PK_EVENT_LOG ? COLOR_TEXT : COLOR_GOLD, text);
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
    session->accumulator += fmin(elapsed, LONGEST_FRAME) * (session->slow ? SLOW_MOTION : 1);
    for (; session->accumulator >= dt && !has_stopped(session) && wall_seconds(NULL) < deadline;
         session->accumulator -= dt)
        step(session);
    session->accumulator = has_stopped(session) ? dt : fmin(session->accumulator, dt);
    view_advance(&session->view, session->accumulator / dt);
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
            session_enter_game(session);
        else
            session_report(session, "Menu");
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
