/* Keys and the mouse. Keys are bound by position (scancode), so no two clash on any layout. */
#include "session.h"

#include <SDL.h>

static void switch_mode(Session *session, bool *mode, const char *name) {
    *mode = !*mode;
    session_notice(session, COLOR_DIM, "%s %s", name, *mode ? "on" : "off");
}

static void press_in_game(Session *session, SDL_Scancode key) {
    Controls *controls = &session->controls;
    switch (key) {
    case SDL_SCANCODE_C: controls->crouch = !controls->crouch; break;
    case SDL_SCANCODE_E: controls->use = true; break;
    case SDL_SCANCODE_SPACE: controls->throw_stone = true; break;
    case SDL_SCANCODE_F: controls->next_formation = true; break;
    case SDL_SCANCODE_TAB: switch_mode(session, &session->view.overlay, "Overlay"); break;
    case SDL_SCANCODE_P: switch_mode(session, &session->paused, "Pause"); break;
    case SDL_SCANCODE_T: switch_mode(session, &session->slow, "Slow motion"); break;
    case SDL_SCANCODE_N:
        session->paused = true;
        session->single_steps++;
        break;
    case SDL_SCANCODE_PAGEUP: session->view.storey_offset++; break;
    case SDL_SCANCODE_PAGEDOWN: session->view.storey_offset--; break;
    case SDL_SCANCODE_F5: session_save(session); break;
    case SDL_SCANCODE_F9: session_load(session); break;
    case SDL_SCANCODE_F8: session_record(session); break;
    case SDL_SCANCODE_R: session_restart(session); break;
    case SDL_SCANCODE_ESCAPE: session_leave(session); break;
    default: break;
    }
}

static void press_in_menu(Session *session, SDL_Scancode key) {
    int *chosen = &session->menu.chosen;
    if (key == SDL_SCANCODE_LEFT || key == SDL_SCANCODE_UP) *chosen = (*chosen + MENU_GAMES - 1) % MENU_GAMES;
    if (key == SDL_SCANCODE_RIGHT || key == SDL_SCANCODE_DOWN) *chosen = (*chosen + 1) % MENU_GAMES;
    if (key == SDL_SCANCODE_RETURN || key == SDL_SCANCODE_KP_ENTER || key == SDL_SCANCODE_SPACE)
        menu_choose(session, *chosen);
    if (key >= SDL_SCANCODE_1 && key < SDL_SCANCODE_1 + MENU_GAMES) menu_choose(session, (int)key - SDL_SCANCODE_1);
    if (key == SDL_SCANCODE_ESCAPE) session->quit = true;
}

static void press(Session *session, const SDL_KeyboardEvent *event) {
    SDL_Scancode key = event->keysym.scancode;
    if ((event->repeat && key != SDL_SCANCODE_N) || event->keysym.mod & (KMOD_ALT | KMOD_GUI)) return;
    (session->game.sandbox ? press_in_game : press_in_menu)(session, key);
}

static void point(Session *session, int x, int y) {
    session->pointer_x = x * session->window.pixel_ratio;
    session->pointer_y = y * session->window.pixel_ratio;
    session->pointed = true;
    int card = session->game.sandbox ? -1 : menu_card_at(session, session->pointer_x, session->pointer_y);
    if (card >= 0) session->menu.chosen = card;
}

/* With the overlay on, a click on an agent selects it and does nothing else. */
static bool select_agent(Session *session) {
    View *view = &session->view;
    overlay_select(view, view_place_at(view, session->pointer_x, session->pointer_y));
    const char *name = pk_sandbox_get_name(session->game.sandbox, view->selected);
    if (name) session_notice(session, COLOR_DIM, "Selected %s", name);
    return name;
}

static void click(Session *session, const SDL_MouseButtonEvent *event) {
    point(session, event->x, event->y);
    if (!session->game.sandbox) {
        if (event->button == SDL_BUTTON_LEFT)
            menu_choose(session, menu_card_at(session, session->pointer_x, session->pointer_y));
        return;
    }
    if (event->button == SDL_BUTTON_RIGHT) session->controls.order_fire = true;
    if (event->button != SDL_BUTTON_LEFT || (session->view.overlay && select_agent(session))) return;
    /* A click that is over before the next step still fires once. */
    if (session->game.rules.abilities & CAN_SHOOT)
        session->firing = session->controls.shoot = true;
    else
        session->controls.throw_stone = true;
}

void input_poll(Session *session) {
    SDL_Event event;
    while (SDL_PollEvent(&event)) {
        switch (event.type) {
        case SDL_QUIT: session->quit = true; break;
        case SDL_KEYDOWN: press(session, &event.key); break;
        case SDL_MOUSEMOTION: point(session, event.motion.x, event.motion.y); break;
        case SDL_MOUSEBUTTONDOWN: click(session, &event.button); break;
        case SDL_MOUSEBUTTONUP: session->firing &= event.button.button != SDL_BUTTON_LEFT; break;
        default: break;
        }
    }
}

void input_steer(Session *session) {
    const Uint8 *held = SDL_GetKeyboardState(NULL);
    Controls *controls = &session->controls;
    View *view = &session->view;
    int right = (held[SDL_SCANCODE_D] || held[SDL_SCANCODE_RIGHT]) - (held[SDL_SCANCODE_A] || held[SDL_SCANCODE_LEFT]);
    int down = (held[SDL_SCANCODE_S] || held[SDL_SCANCODE_DOWN]) - (held[SDL_SCANCODE_W] || held[SDL_SCANCODE_UP]);
    controls->move = (pk_vec3){(float)right, 0, (float)down};
    controls->run = held[SDL_SCANCODE_LSHIFT] || held[SDL_SCANCODE_RSHIFT];

    pk_agent_info player;
    if (session->pointed)
        view->aim = view_place_at(view, session->pointer_x, session->pointer_y);
    else if (game_get_player(&session->game, &player))
        view->aim = plan_add(player.position, plan_resize(pk_math_direction(player.facing), 8));
    view->aiming = session->pointed && box_holds(view->camera.frame, session->pointer_x, session->pointer_y);
    controls->aim = view->aim;
}
