/* The menu: a card for each game, with a picture taken from the game itself. */
#include "session.h"

#define CARD_WIDTH 380.0
#define CARD_HEIGHT 390.0
#define CARD_GAP 26.0
#define PICTURE_HEIGHT 250.0

static const char *const names[MENU_GAMES] = {"three-cones", "heist", "assault"};

static Box card_box(const Window *window, int card) {
    double left = (window->width / window->point - MENU_GAMES * (CARD_WIDTH + CARD_GAP) + CARD_GAP) / 2;
    return (Box){left + card * (CARD_WIDTH + CARD_GAP), window->height / window->point / 2 - 150, CARD_WIDTH,
                 CARD_HEIGHT};
}

int menu_card_at(const Session *session, double pixel_x, double pixel_y) {
    const Window *window = &session->window;
    for (int card = 0; card < MENU_GAMES; card++)
        if (box_holds(card_box(window, card), pixel_x / window->point, pixel_y / window->point)) return card;
    return -1;
}

static Buffer path_of(const Session *session, int card) {
    Buffer path = {0};
    if (session->options->games)
        buffer_format(&path, "%s/%s.yaml", session->options->games, names[card]);
    else
        buffer_format(&path, "stock:%s", names[card]);
    return path;
}

void menu_choose(Session *session, int card) {
    if (card < 0) return;
    Buffer path = path_of(session, card);
    session->menu.chosen = card;
    session_start(session, path.text);
    buffer_free(&path);
}

void menu_free(Menu *menu) {
    for (Card *card = menu->cards; card < menu->cards + MENU_GAMES; card++) {
        buffer_free(&card->title);
        buffer_free(&card->description);
        cairo_surface_destroy(card->picture);
    }
    *menu = (Menu){.chosen = menu->chosen};
}

/* Of the player's squad, or else of the middle of the level. */
static void take_picture(const Game *game, Card *card, double point) {
    Box frame = {0, 0, ceil((CARD_WIDTH - 20) * point), ceil(PICTURE_HEIGHT * point)};
    View *view = allocate_or_exit(1, sizeof *view);
    view_reset(view, game);
    const pk_level_info *level = &view->backdrop.level;
    pk_squad_info squad;
    pk_vec3 centre = game_get_squad(game, &squad) ? squad.anchor : plan_mix(level->low, level->high, 0.5f);
    view->camera.point = point;
    view_look_at(view, frame, centre, 25 * point);
    card->picture = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)frame.width, (int)frame.height);
    cairo_t *cr = cairo_create(card->picture);
    view_paint(view, cr);
    cairo_destroy(cr);
    view_free(view);
    free(view);
}

static void make_card(const Session *session, int index, Card *card) {
    Buffer path = path_of(session, index);
    Game *game = allocate_or_exit(1, sizeof *game);
    bool opened = game_open(game, path.text);
    const pk_assets *assets = game->scenario.assets;
    const char *description = opened
                                  ? pk_item_get_text(assets, pk_item_get(assets, pk_assets_root(assets), "description"))
                                  : game->problems.text;
    buffer_add(&card->title, opened && game->rules.title ? game->rules.title : names[index]);
    buffer_add(&card->description, description ? description : " ");
    if (opened) take_picture(game, card, session->window.point);
    game_close(game);
    free(game);
    buffer_free(&path);
}

static void paint_card(const Session *session, cairo_t *cr, int index) {
    const Card *card = &session->menu.cards[index];
    Box box = card_box(&session->window, index);
    bool chosen = session->menu.chosen == index;
    double point = session->window.point, below = box.y + 10 + PICTURE_HEIGHT;
    paint_panel(cr, box, chosen ? COLOR_GOLD : COLOR_EDGE);
    if (card->picture) {
        cairo_save(cr);
        path_box(cr, (Box){box.x + 10, box.y + 10, box.width - 20, PICTURE_HEIGHT}, 5);
        cairo_identity_matrix(cr);
        cairo_set_source_surface(cr, card->picture, round((box.x + 10) * point), round((box.y + 10) * point));
        cairo_fill(cr);
        cairo_restore(cr);
    }
    hud_paint_key(cr, box.x + 18, below + 30, (char[]){(char)('1' + index), 0}, "", chosen);
    paint_text(cr, box.x + 48, below + 30, (Style){22, chosen ? COLOR_GOLD : COLOR_TEXT, true, .limit = box.width - 66},
               card->title.text);
    paint_paragraphs(cr, (Box){box.x + 18, below + 54, box.width - 36, 66}, (Style){14, COLOR_DIM},
                     card->description.text, false);
}

void menu_paint(Session *session, cairo_t *cr, double width, double height) {
    Menu *menu = &session->menu;
    if (menu->point != session->window.point) {
        menu_free(menu);
        menu->point = session->window.point;
        for (int i = 0; i < MENU_GAMES; i++) make_card(session, i, &menu->cards[i]);
    }
    paint_color(cr, COLOR_VOID);
    cairo_paint(cr);
    paint_text(cr, width / 2, height / 2 - 260, (Style){60, COLOR_TEXT, true, 0.5}, "Picket");
    paint_text(cr, width / 2, height / 2 - 202, (Style){17, COLOR_DIM, .align = 0.5},
               "Senses, decisions and squads for game NPCs");
    for (int i = 0; i < MENU_GAMES; i++) paint_card(session, cr, i);
    double x = hud_paint_key(cr, width / 2 - 145, height / 2 + 290, "← →", "choose", false);
    x = hud_paint_key(cr, x, height / 2 + 290, "Enter", "play", false);
    hud_paint_key(cr, x, height / 2 + 290, "Esc", "quit", false);
    hud_paint_messages(session, cr, width, height - 10);
}
