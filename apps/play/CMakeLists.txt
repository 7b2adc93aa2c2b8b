pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2)

# The game itself needs no window, so tests play it headless.
add_library(picket_game STATIC game.c game_files.c game_step.c player.c rules.c)
picket_configure(picket_game)
target_link_libraries(picket_game PUBLIC picket_common)

add_library(picket_play STATIC
  backdrop.c camera.c effects.c figures.c floors.c hud.c input.c menu.c overlay.c paint.c play.c
  session.c shapes.c stealth.c view.c window.c)
picket_configure(picket_play)
target_link_libraries(picket_play PUBLIC picket_game PkgConfig::CAIRO PRIVATE PkgConfig::SDL2)
target_link_libraries(picket_cli PRIVATE picket_play)
