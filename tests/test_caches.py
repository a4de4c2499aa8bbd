from pirls.base.caches import content_cache, empty_caches


def test_a_content_cache_remembers_until_it_is_emptied():
    @content_cache(2)
    def listed(word):
        return [word]

    first = listed("a")
    assert listed("a") is first
    empty_caches()
    assert listed("a") == first
    assert listed("a") is not first
