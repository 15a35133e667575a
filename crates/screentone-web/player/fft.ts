// The discrete Fourier transform, by the radix-2 algorithm of Cooley and Tukey.

function reversedBits(index: number, count: number): number {
  let reversed = 0;
  for (let bit = 1; bit < count; bit *= 2) reversed = 2 * reversed + (index & bit ? 1 : 0);
  return reversed;
}

/** The magnitude of each bin below half the sample rate. The number of samples is a power of two. */
export function magnitudesOf(samples: Float32Array): Float32Array {
  const count = samples.length;
  const real = new Float64Array(count).map((_, at) => samples[reversedBits(at, count)] as number);
  const imaginary = new Float64Array(count);
  for (let half = 1; half < count; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const cosine = Math.cos((Math.PI * offset) / half);
      const sine = -Math.sin((Math.PI * offset) / half);
      for (let even = offset; even < count; even += 2 * half) {
        const odd = even + half;
        const evenReal = real[even] as number;
        const evenImaginary = imaginary[even] as number;
        const turnedReal = cosine * (real[odd] as number) - sine * (imaginary[odd] as number);
        const turnedImaginary = sine * (real[odd] as number) + cosine * (imaginary[odd] as number);
        real[even] = evenReal + turnedReal;
        imaginary[even] = evenImaginary + turnedImaginary;
        real[odd] = evenReal - turnedReal;
        imaginary[odd] = evenImaginary - turnedImaginary;
      }
    }
  }
  return new Float32Array(count / 2).map((_, bin) => Math.hypot(real[bin] as number, imaginary[bin] as number));
}
