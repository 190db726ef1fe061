/* Showing an address in the user's browser, if there is a desktop. */
#ifndef SERVE_BROWSER_H
#define SERVE_BROWSER_H

void serve_open_browser(const char *url);

#endif
