// A grid of characters on their own clocks. Class: sine hashes, one texture read and a derivative.
// Run with: --time 1
// @tileset iTiles "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!,@#$%^&*()-+="
uniform sampler2D iTiles;
uniform vec2 iTilesGrid;
uniform float iTilesCount;

float scatter(vec2 seed) {
    return fract(31415.93 * sin(91.3 * seed.x + 217.9 * seed.y));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 at = fragCoord / 40.0;
    vec2 cell = floor(at);
    float hold = 0.2 + 2.6 * scatter(cell + 0.31);
    float turn = floor(iTime / hold + scatter(cell + 5.9));
    float index = floor(iTilesCount * scatter(cell + 0.43 * turn));

    vec2 tile = vec2(mod(index, iTilesGrid.x), floor(index / iTilesGrid.x));
    float field = texture(iTiles, (tile + at - cell) / iTilesGrid).a;
    float edge = fwidth(field);
    float ink = smoothstep(-edge, edge, field - 0.5);
    float light = 0.65 + 0.35 * sin(dot(cell, vec2(0.16, 0.1)) - 1.4 * iTime);
    fragColor = vec4(iAccent * ink * light, 1.0);
}
