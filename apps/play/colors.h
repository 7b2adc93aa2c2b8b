/* The games' palette, as 0xRRGGBBAA. */
#ifndef APPS_PLAY_COLORS_H
#define APPS_PLAY_COLORS_H

#define COLOR_VOID 0x090c13ffu
#define COLOR_PANEL 0x111723ffu
#define COLOR_EDGE 0x2c374cffu
#define COLOR_TEXT 0xe9eef7ffu
#define COLOR_DIM 0x93a0b8ffu
#define COLOR_GOLD 0xffcf5cffu
#define COLOR_RED 0xff5a4effu
#define COLOR_GREEN 0x5fe39affu
#define COLOR_BLUE 0x58b4ffffu
#define COLOR_PLAYER 0x4ff0e0ffu

#endif
