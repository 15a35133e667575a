// Branches and loops stay structured, and a local with no initialiser starts at zero.
void main() {
    float sum;
    for (int i = 0; i < 8; i++) {
        if (i == 2) continue;
        if (sum > gl_FragCoord.x) break;
        sum += 1.;
    }
    if (sum == 0.) discard;
    gl_FragColor = vec4(sum);
}
