# Marks what students hand in, on this computer or on Gradescope: see docs/teaching.md.

.PHONY: mark autograder

# As with OPTIONS, what the user typed stays text.
unexport CLASS
mark: export TIMER18_CLASS := $(value CLASS)

mark: lab-parts ## mark a class: CLASS=folder or CLASS=file.zip
	$(call need,mark)
	$(call claim,marks/)
	@$(PYTHON) -m tools.marking

autograder: lab-parts ## write build/autograder.zip, for Gradescope
	$(call need,autograder)
	$(call claim,handout/)
	$(call writing,autograder.zip) $(PYTHON) -m tools.marking.autograder $(BUILD)/autograder.zip \
	    $(filter-out lib/%,$(HANDOUT_SDK_FILES))
