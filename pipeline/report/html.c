#include "pipeline/report/page.h"

#include <ctype.h>

void html_text(FILE *page, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text)) {
            fprintf(page, "&#%d;", *text);
        } else {
            fputc(*text, page);
        }
    }
}

void html_address(FILE *page, const char *path) {
    for (; *path; path++) {
        const unsigned char character = (unsigned char)*path;
        if (isalnum(character) || strchr("/-._=+,", character)) {
            fputc(character, page);
        } else {
            fprintf(page, "%%%02X", character);
        }
    }
}
