# `make test-races SANITIZE=thread` runs the tests that use several threads under ThreadSanitizer.
# The units are not among them: Criterion maps memory at addresses that the sanitizer keeps for
# itself, and cannot start.

# A sanitizer wraps b64_ntop(), so the linker would drop the library that has the real one.
ifneq ($(SANITIZE),)
OWN_LIBS += -Wl,--push-state,--no-as-needed -lresolv -Wl,--pop-state
endif

tests_in = $(addprefix tests/e2e/test_$(1).py::test_,$(2))
THREADED_TESTS := tests/e2e/test_threads.py \
	$(call tests_in,record,perf_reads_a_saved_recording an_attach_ends_with_its_target) \
	$(call tests_in,record_wall,threads_that_sleep_through_an_attach_are_shown) \
	$(call tests_in,record_preload,children_are_followed_through_fork_and_exec_and_saved_as_one_stream) \
	$(call tests_in,record_python,several_processes) \
	$(call tests_in,record_dtrace,duration_ends_a_command) \
	$(call tests_in,symbols_files,recording_is_renamed_when_a_download_arrives) \
	$(call tests_in,windows,an_idle_target_gets_its_windows_on_time_and_sigterm_writes_the_last \
		the_spool_survives_a_restart_and_goes_only_to_its_own_tenant) \
	$(call tests_in,live,zoom_and_search_outlast_refreshes output_is_kept_off_the_graph \
		suspending_and_signals_meant_for_the_command the_stand_in_for_dtrace python) \
	$(call tests_in,spans,threads_that_come_and_go_lose_and_repeat_nothing \
		pausing_and_a_second_recording) \
	$(call tests_in,sampler,rotation_loses_and_repeats_nothing stress)

.PHONY: test-races
test-races:
	$(if $(filter thread,$(SANITIZE)),,$(error test-races needs SANITIZE=thread))
	scripts/check-races $(MAKE) test-e2e ONLY='$(or $(ONLY),$(THREADED_TESTS))'
