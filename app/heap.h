#ifndef APP_HEAP_H
#define APP_HEAP_H

/* Sets the C library's heap up for a process that does one thing and ends. */
void app_prepare_brief_heap(void);

#endif
