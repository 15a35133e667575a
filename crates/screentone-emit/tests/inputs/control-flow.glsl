// Each loop spends the budget, a small branch becomes a select, and a `switch` falls through.
void main() {
    float sum = 0.;
    for (int i = 0; i < int(gl_FragCoord.x); i++) {
        switch (i) {
            case 1: continue;
            case 2: sum += 1.;
            default: sum *= 2.;
        }
        if (sum > 9.) break;
    }
    if (sum < 1.) sum = .5;
    if (sum == 2.) discard;
    gl_FragColor = vec4(sum);
}
