/* What each key does. */
#include "render/terminal/explorer.h"

#include <ctype.h>

#include "lib/base/text.h"

/* ---- Views ---- */

static term_id selected_term(struct explorer *explorer)
{
    const struct flame *flame = explorer_flame(explorer);
    if (flame)
        return graph_node(&flame->graph, flame_box_of(flame, flame->selected)->node)->label;
    return explorer_table(explorer) ? table_selection(explorer_table(explorer)) : 0;
}

static void set_subject(struct explorer *explorer, term_id function)
{
    explorer->is_current[VIEW_CALLS] &= explorer->calls.subject == function;
    explorer->calls.subject = function;
    explorer->calls.selected.function = 0;
}

/* Calls are those of the selected function; failing that, of the one that heads the top table. */
static void open_view(struct explorer *explorer, enum view view)
{
    if (view == VIEW_CALLS) {
        term_id function = glossary_term(&explorer->glossary, selected_term(explorer))->function;
        term_id before = explorer->calls.subject;
        if (!function && !before) {
            explorer->view = VIEW_TOP;
            explorer_refresh(explorer);
            function = table_selection(&explorer->top);
        }
        if (explorer->view != VIEW_CALLS)
            explorer->trail.count = 0;
        else if (function != before)
            ARRAY_PUSH(&explorer->trail, before);
        set_subject(explorer, function ?: before);
    }
    explorer->view = view;
}

static void turn_view(struct explorer *explorer, int step)
{
    int count = explorer->settings.has_output ? VIEW_COUNT : VIEW_OUTPUT;
    open_view(explorer, ((int)explorer->view + step + count) % count);
}

static void click_tab(struct explorer *explorer, int column)
{
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        if (column < explorer->tab_ends[view]) {
            open_view(explorer, view);
            return;
        }
    }
}

/* ---- Searching ---- */

/* An empty text clears the search. */
static void search(struct explorer *explorer, struct slice text, unsigned flags)
{
    struct pattern *pattern = nullptr;
    struct error *error = text.size ? pattern_new(&pattern, text, flags) : nullptr;
    if (!error) {
        glossary_search(&explorer->glossary, pattern);
        error = explorer->glossary.trouble;
        explorer->glossary.trouble = nullptr;
        if (error)
            glossary_search(&explorer->glossary, nullptr);
        explorer->flame.matches_are_outdated = explorer->bottom_up.matches_are_outdated = true;
        explorer->top.is_sorted = false;
    }
    if (error)
        explorer_notify(explorer, true, "%s", error->message);
    error_free(error);
}

/* Case matters only if a capital was typed. */
static void search_for_typed(struct explorer *explorer)
{
    unsigned flags = PATTERN_ANY_CASE;
    for (size_t i = 0; i < explorer->typed.size; i++)
        if (isupper((uint8_t)explorer->typed.data[i]))
            flags = 0;
    search(explorer, buffer_slice(&explorer->typed), flags);
}

static void search_for_selection(struct explorer *explorer)
{
    term_id term = selected_term(explorer);
    if (term)
        search(explorer, glossary_term(&explorer->glossary, term)->name,
               PATTERN_LITERAL | PATTERN_WHOLE);
}

static void find_match(struct explorer *explorer, bool backwards)
{
    if (!explorer->glossary.search)
        explorer_notify(explorer, false, "search first, with / or #");
    else if (explorer_table(explorer))
        table_handle(explorer_table(explorer), (struct event){backwards ? PRESS_UP : PRESS_DOWN});
    else if (explorer_flame(explorer) && !flame_find_match(explorer_flame(explorer), backwards))
        explorer_notify(explorer, false, "nothing matches");
}

static void reset(struct explorer *explorer)
{
    explorer->flame.selected = explorer->flame.zoomed = NODE_ROOT;
    explorer->bottom_up.selected = explorer->bottom_up.zoomed = NODE_ROOT;
    explorer->top.selected.function = explorer->calls.selected.function = 0;
    explorer->output_scroll = 0;
    if (explorer->glossary.search)
        search(explorer, SLICE(""), 0);
}

/* ---- The prompt ---- */

static void erase_character(struct buffer *typed)
{
    size_t last = 0;
    for (struct slice rest = buffer_slice(typed); rest.size; text_next(&rest))
        last = typed->size - rest.size;
    typed->size = last;
}

static enum explorer_request answer_prompt(struct explorer *explorer, int key)
{
    enum prompt prompt = explorer->prompt;
    if (prompt == PROMPT_REPLACE || key == PRESS_ENTER || key == PRESS_ESCAPE ||
        key == CONTROL('C'))
        explorer->prompt = PROMPT_NONE;

    if (prompt == PROMPT_REPLACE)
        return key == 'y' ? REQUEST_REPLACE : REQUEST_NOTHING;
    if (key == PRESS_ENTER && prompt == PROMPT_SAVE)
        return explorer->typed.size ? REQUEST_SAVE : REQUEST_NOTHING;
    if (key == PRESS_ENTER)
        search_for_typed(explorer);
    else if (key == PRESS_BACKSPACE)
        erase_character(&explorer->typed);
    else if (key == CONTROL('U'))
        explorer->typed.size = 0;
    else if (key >= ' ' && key <= UINT8_MAX)
        buffer_add_byte(&explorer->typed, (char)key);
    return REQUEST_NOTHING;
}

/* ---- Keys ---- */

static int with_aliases(int key)
{
    static const int aliases[] = {
        ['h'] = PRESS_LEFT,      ['j'] = PRESS_DOWN,    ['k'] = PRESS_UP,   ['l'] = PRESS_RIGHT,
        ['f'] = PRESS_PAGE_DOWN, ['b'] = PRESS_PAGE_UP, ['g'] = PRESS_HOME, ['G'] = PRESS_END,
    };
    return (size_t)key < COUNT_OF(aliases) && aliases[key] ? aliases[key] : key;
}

static void handle_in_table(struct explorer *explorer, struct table *table, struct event event)
{
    bool goes_back =
        event.key == PRESS_ESCAPE || event.key == PRESS_BACKSPACE || event.key == RIGHT_CLICK;
    if (goes_back && table->shows_calls && explorer->trail.count) {
        set_subject(explorer, explorer->trail.items[--explorer->trail.count]);
    } else if (goes_back) {
        explorer->view = VIEW_FLAME;
    } else if (!table_handle(table, event)) {
        return;
    } else if (table->shows_calls && table->cursor > 0) {
        open_view(explorer, VIEW_CALLS);
    } else {
        search_for_selection(explorer);
        explorer->view = VIEW_FLAME;
    }
}

static void handle_in_view(struct explorer *explorer, struct event event)
{
    event.row -= explorer->body.top;
    if (event.key == CLICK && (event.row < 0 || event.row >= explorer->body.height)) {
        if (event.row < 0 && event.row == -explorer->body.top)
            click_tab(explorer, event.column);
    } else if (explorer_flame(explorer)) {
        flame_handle(explorer_flame(explorer), event);
    } else if (explorer_table(explorer)) {
        handle_in_table(explorer, explorer_table(explorer), event);
    } else {
        int rows = rows_for_key(event.key, explorer->body.height);
        explorer->output_scroll = MAX(MIN(explorer->output_scroll, INT32_MAX / 2) - rows, 0);
    }
}

static void handle_live_key(struct explorer *explorer, int key)
{
    if (!explorer->settings.is_live)
        explorer_notify(explorer, false, "that key is for cflame --live");
    else if (key == 'z')
        explorer_set_frozen(explorer, !explorer->frozen);
    else if (key == 'w')
        explorer_set_only_recent(explorer, !explorer->only_recent);
    else
        explorer_count_from_zero(explorer);
}

static void handle_key(struct explorer *explorer, struct event event)
{
    switch (event.key) {
    case PRESS_TAB:
    case PRESS_BACK_TAB:
        turn_view(explorer, event.key == PRESS_TAB ? 1 : -1);
        break;
    case 'c':
        open_view(explorer, VIEW_CALLS);
        break;
    case '/':
    case 's':
        explorer->prompt = event.key == '/' ? PROMPT_SEARCH : PROMPT_SAVE;
        explorer->typed.size = 0;
        break;
    case '#':
        search_for_selection(explorer);
        break;
    case 'n':
    case 'N':
        find_match(explorer, event.key == 'N');
        break;
    case '1':
    case '2':
        explorer->top.order = event.key == '1' ? MEASURE_TOTAL : MEASURE_SELF;
        explorer->top.is_sorted = false;
        explorer->top.selected.function = 0;
        break;
    case 'o':
        if (explorer_flame(explorer))
            explorer_flame(explorer)->widest_first ^= true;
        break;
    case 'r':
        reset(explorer);
        break;
    case 'z':
    case 'w':
    case 'x':
        handle_live_key(explorer, event.key);
        break;
    case '?':
        explorer->shows_help = true;
        break;
    default:
        handle_in_view(explorer, event);
    }
}

enum explorer_request explorer_handle(struct explorer *explorer, struct event event)
{
    explorer->notice.size = 0;
    if (explorer->prompt)
        return answer_prompt(explorer, event.key);
    event.key = with_aliases(event.key);
    if (event.key == CONTROL('C') || (event.key == 'q' && !explorer->shows_help))
        return REQUEST_QUIT;

    if (explorer->shows_help) {
        int rows = rows_for_key(event.key, explorer->body.height);
        explorer->shows_help = rows != 0;
        explorer->help_scroll = MAX(MIN(explorer->help_scroll, INT32_MAX / 2) + rows, 0);
    } else {
        explorer_refresh(explorer); /* several keys can come between two drawings */
        handle_key(explorer, event);
    }
    return REQUEST_NOTHING;
}
