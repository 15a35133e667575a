// The site's noise is that of McEwan, Sheets, Richardson and Gustavson, "Efficient computational noise in GLSL" (2012).
// These functions follow that paper's hash and gradients, so that a shader keeps its look.

// The half keeps a whole number clear of rounding as it is divided.
float screentone_quotient(float number, float divisor) { return floor((number + 0.5) / divisor); }
float screentone_remainder(float number, float divisor) { return number - divisor * screentone_quotient(number, divisor); }

// Mixes one more coordinate of a lattice point into its hash, with a polynomial that permutes 289 numbers.
float screentone_hash(float hash, float coordinate) {
    float number = screentone_remainder(hash + screentone_remainder(coordinate, 289.0), 289.0);
    return screentone_remainder((34.0 * number + 1.0) * number, 289.0);
}

// A corner's share of the noise. The paper scales a gradient by a straight line that is near its inverse length.
float screentone_share(vec4 gradient, vec4 offset, float radius2) {
    float falloff = max(radius2 - dot(offset, offset), 0.0);
    falloff *= falloff;
    return falloff * falloff * dot(gradient, offset) * (1.7928429 - 0.8537347 * dot(gradient, gradient));
}
