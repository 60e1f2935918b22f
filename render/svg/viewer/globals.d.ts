/** viewer.css, which scripts/embed-viewer puts ahead of the modules. */
declare const STYLE_SHEET: string;
