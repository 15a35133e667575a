/**
 * The build sets this. The published element's script must stay small, so what only the studio asks of the player
 * is left out of it.
 */
declare const IS_STUDIO: boolean;
