/* Tiled maps, as XML or JSON. What follows a form feed is the tileset or the template that the map names. */
#include "fuzz.h"

#define XML "<map orientation='orthogonal' width='3' height='2' tilewidth='16' tileheight='16'>"
#define JSON "{\"orientation\":\"orthogonal\",\"width\":3,\"height\":2,\"tilewidth\":16,\"tileheight\":16,"
#define GROUND "<layer name='Ground'><data encoding='csv'>2,1,1,1,1,2147483650</data></layer>"
#define PACKED(compression, data)                                                                                      \
    XML "<layer name='walls'><data encoding='base64' compression='" compression "'>" data "</data></layer></map>"

static void make_seeds(SeedFn add) {
    static const char *const seeds[] = {
        PACKED("", "AQAAAAAAAAAAAAAAAAAAAAAAAAACAACA"),
        PACKED("zlib", "eJxjZMAETAwMDQAAuACE"),
        PACKED("gzip", "H4sIAAAAAAACA2NkwARMDAwNAKzkVWUYAAAA"),
        PACKED("zstd", "KLUv/SAYwQAAAQAAAAAAAAAAAAAAAAAAAAAAAAACAACA"),
        XML "<layer name='Solid' offsetx='16'><data><tile gid='1'/><tile/><tile/><tile/><tile/><tile gid='3'/></data>"
            "</layer></map>",
        "<map infinite='1' width='9' height='9' tilewidth='8' tileheight='8'><layer name='walls'><data encoding='csv'>"
        "<chunk x='-3' y='0' width='3' height='1'>1,0,0</chunk><chunk x='-3' y='1' width='3' height='1'>0,0,1</chunk>"
        "</data></layer></map>",
        XML "<tileset firstgid='1' source='set.tsx'/>" GROUND "</map>\f<tileset><tile id='1' class='rock'><properties>"
            "<property name='collides' type='bool' value='true'/></properties></tile></tileset>",
        XML "<tileset firstgid='1'><tile id='1'><objectgroup><object width='9' height='9'/></objectgroup></tile>"
            "</tileset>" GROUND "</map>",
        XML "<group name='Obstacles' offsety='1'><objectgroup><object template='crate.tx' x='0' y='0' rotation='30'/>"
            "<object gid='1' x='32' y='32' width='16' height='16'/><object x='4' y='20' width='9' height='9'><ellipse/>"
            "</object><object x='40' y='0'><polygon points='0,0 8,0 8,8'/></object></objectgroup></group>"
            "<objectgroup name='marks'><object name='Spawn Point' x='8' y='24'><point/></object><object name='beat' "
            "x='8' y='8'><polyline points='0,0 32,0'/></object></objectgroup></map>"
            "\f<template><object width='16' height='16'/></template>",
        JSON "\"tilesets\":[{\"firstgid\":1,\"source\":\"set.tsj\"}],\"layers\":[{\"type\":\"group\",\"layers\":["
             "{\"name\":\"Ground\",\"data\":[2,0,0,0,\"0\",1]}]},{\"name\":\"marks\",\"objects\":[{\"name\":\"beat\","
             "\"x\":8,\"y\":8,\"polyline\":[{\"x\":0,\"y\":0},{\"x\":32,\"y\":0}]}]}]}"
             "\f{\"tiles\":[{\"id\":1,\"properties\":[{\"name\":\"solid\",\"value\":true}]}]}",
    };
    for (uint32_t i = 0; i < PK_COUNT(seeds); i++) add(bytes_of_text(seeds[i]));
}

static bool run(Bytes input) {
    return import_level("a.tmx", input.size % 8 == 7 ? "file: a.tmx, walls: [Ground]" : "file: a.tmx", input);
}

const FuzzTarget fuzz_tiled = {"tiled", make_seeds, run};
