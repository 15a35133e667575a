// Division by zero, long shifts and indices out of range keep the results that the CPU gives them.
uniform int divisor;
uniform uint bits;
const int PRIMES[3] = int[](2, 3, 5);

void mainImage(out vec4 o, vec2 p) {
    int n = int(p.x);
    float marks[4];
    marks[n] = 1.;
    o = vec4(PRIMES[n] / divisor, n % divisor, bits << n, marks[divisor]);
}
