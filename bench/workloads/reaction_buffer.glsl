// The buffer of reaction.glsl: one step of the Gray-Scott model, with the food in x and the catalyst in y.
#iChannel0 "self"

const vec2 DIFFUSION = vec2(0.2, 0.1);
const float FEED = 0.04;
const float KILL = 0.06;

vec2 amounts(vec2 at) {
    return texture(iChannel0, at / iResolution.xy).xy;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    if (iFrame == 0) {
        float seed = step(length(mod(fragCoord, 48.0) - 24.0), 6.0);
        fragColor = vec4(1.0 - 0.5 * seed, 0.25 * seed, 0.0, 1.0);
        return;
    }
    vec2 here = amounts(fragCoord);
    vec2 across = amounts(fragCoord - vec2(1, 0)) + amounts(fragCoord + vec2(1, 0));
    vec2 along = amounts(fragCoord - vec2(0, 1)) + amounts(fragCoord + vec2(0, 1));
    float reacted = here.x * here.y * here.y;
    vec2 change = vec2(FEED * (1.0 - here.x) - reacted, reacted - (FEED + KILL) * here.y);
    fragColor = vec4(here + change + DIFFUSION * (across + along - 4.0 * here), 0.0, 1.0);
}
