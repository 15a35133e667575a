/** The bundler gives a shader's text. */
declare module "*.frag" {
  const text: string;
  export default text;
}
