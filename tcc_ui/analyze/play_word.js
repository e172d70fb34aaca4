// A click on a word of the segment's figure plays it from the segment's own player.
(() => {
  if (window.tccPlayWord) return;
  window.tccPlayWord = true;
  const BEFORE_S = 0.03, AFTER_S = 0.1; // Whisper ends a word a little early
  let playing = 0;

  const play = async (start, end) => {
    const player = document.querySelector(".st-key-segment-sound audio");
    if (!player) return;
    const mine = ++playing;
    player.currentTime = Math.max(start - BEFORE_S, 0);
    await player.play();
    const watch = () => {
      if (mine !== playing || player.paused) return;
      if (player.currentTime >= end + AFTER_S) player.pause();
      else setTimeout(watch, 10);
    };
    watch();
  };

  // Plotly lays a pane of its own over the bars, so the bar is found by its place.
  const clicked = (event) => {
    const plot = event.target.closest?.(".st-key-segment-figure .js-plotly-plot");
    const words = plot?._fullData.find((trace) => trace.name === "words");
    if (!words) return;
    [...plot.querySelectorAll(`.subplot.x${words.yaxis} .bars .point`)].forEach((bar, number) => {
      const box = bar.getBoundingClientRect();
      const isInside = event.clientX >= box.left && event.clientX < box.right
        && event.clientY >= box.top && event.clientY <= box.bottom;
      if (isInside) play(...words.customdata[number]);
    });
  };
  window.addEventListener("pointerdown", clicked, true);
})();
