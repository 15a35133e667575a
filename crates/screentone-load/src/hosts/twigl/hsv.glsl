// Each channel is a trapezium around the circle of hues.
vec3 hsv(float hue, float saturation, float value) {
    vec3 turn = fract(hue + vec3(3.0, 2.0, 1.0) / 3.0);
    vec3 pure = clamp(abs(6.0 * turn - 3.0) - 1.0, 0.0, 1.0);
    return value * mix(vec3(1.0), pure, saturation);
}
