// Draws the report. Text from a trace reaches the page only as text nodes or on a canvas.
'use strict';

const FIELDS = [
    'begin', 'length', 'rank', 'track', 'kernel', 'operation', 'step', 'bytes', 'operand', 'row',
    'column'
];
const ROW_HEIGHT = 15;
const AXIS_HEIGHT = 20;
const LABEL_WIDTH = 118;
const MAX_HEIGHT = 560;
const TRANSFER_COLOUR = '#7a6fd0';
const KERNEL_COLOURS = {
    gemm: '#009e73',
    gemv: '#0072b2',
    normal: '#56b4e9',
    pack: '#e69f00',
    add: '#d55e00',
    scale: '#cc79a7',
    gemmt: '#007a59',
    solve: '#f0e442',
    set: '#a85585',
    real: '#999999'
};

const traces = JSON.parse(document.getElementById('traces').textContent)
                   .map(({'figures': metrics, ...trace}) => ({...trace, metrics}));
const view = {
    begin: 0,
    end: 1,
    runLength: 1
};
const painters = [];

function addElement(parent, tag, className = '', text = '') {
    const element = parent.appendChild(document.createElement(tag));
    element.className = className;
    element.textContent = text;
    return element;
}

function formatScaled(value, base, units) {
    const power =
        Math.max(0, Math.min(units.length - 1, Math.floor(Math.log(value) / Math.log(base))));
    return `${Number((value / base ** power).toPrecision(3))} ${units[power]}`;
}

const formatTime = seconds =>
    seconds > 0 ? formatScaled(seconds * 1e9, 1000, ['ns', 'µs', 'ms', 's']) : '0';
const formatBytes = bytes => formatScaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
const formatPercent = fraction => fraction === null ? '–' : `${Math.round(100 * fraction)}%`;

function getColour(kernel) {
    const known = Object.keys(KERNEL_COLOURS).find(name => name === kernel.slice(1));
    return known ? KERNEL_COLOURS[known] : '#5a6575';
}

const TIME_COLUMNS = [
    ['Computing', metrics => formatTime(metrics.computing_seconds)],
    ['Waiting for data', metrics => formatTime(metrics.waiting_seconds)],
    ['Other idle', metrics => formatTime(metrics.other_idle_seconds)],
    ['Communicating', metrics => formatTime(metrics.communicating_seconds)],
    ['Hidden', metrics => formatPercent(metrics.hidden_fraction)],
];

function addTable(parent, columns, rows) {
    const table = addElement(addElement(parent, 'div', 'wide'), 'table');
    const head = addElement(table, 'tr');
    columns.forEach(([title]) => addElement(head, 'th', '', title));
    rows.forEach((row, index) => {
        const line = addElement(table, 'tr');
        columns.forEach(([, format]) => addElement(line, 'td', '', format(row, index)));
    });
}

const tooltip = addElement(document.body, 'div');
tooltip.id = 'tooltip';
tooltip.hidden = true;

function addTooltip(canvas, describe) {
    canvas.addEventListener('pointermove', event => {
        tooltip.textContent = describe(event.offsetX, event.offsetY);
        tooltip.hidden = tooltip.textContent === '';
        tooltip.style.left =
            `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
        tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight)}px`;
    });
    canvas.addEventListener('pointerleave', () => { tooltip.hidden = true; });
}

function resetCanvas(canvas, height) {
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext('2d');
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = '11px system-ui, sans-serif';
    context.textBaseline = 'middle';
    return context;
}

// A rank has a track for each worker, and then one for each rank that sends to it.
function buildTracks(trace) {
    const ranks = trace.workers.map(
        names => ({workers: names.map(label => ({label, spans: []})), links: []}));
    for (let offset = 0; offset < trace.spans.length; offset += FIELDS.length) {
        const span = {};
        FIELDS.forEach((field, i) => { span[field] = trace.spans[offset + i]; });
        span.end = span.begin + span.length;
        view.runLength = Math.max(view.runLength, span.end);
        const {workers, links} = ranks[span.rank];
        if (span.kernel < 0 && !links[span.track]) {
            links[span.track] = {label: `from ${span.track}`, spans: []};
        }
        (span.kernel < 0 ? links : workers)[span.track].spans.push(span);
    }
    return ranks.flatMap(
        ({workers, links}, rank) => [...workers, ...Object.values(links)].map((track, i) => {
            track.spans.sort((x, y) => x.end - y.end);
            return {...track, rank, first: i === 0};
        }));
}

// Returns the index of the first span that ends after `time`.
function findFirstAfter(spans, time) {
    let [low, high] = [0, spans.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        [low, high] = spans[middle].end > time ? [low, middle] : [middle + 1, high];
    }
    return low;
}

const pixelToTime = (canvas, x) =>
    view.begin + (x - LABEL_WIDTH) / (canvas.clientWidth - LABEL_WIDTH) * (view.end - view.begin);

// Spans narrower than a pixel are merged, with opacity proportional to their coverage.
function paintSpans(context, spans, colours, top, width) {
    const scale = (width - LABEL_WIDTH) / (view.end - view.begin);
    const timeToPixel = time =>
        LABEL_WIDTH + (Math.min(Math.max(time, view.begin), view.end) - view.begin) * scale;
    for (let i = findFirstAfter(spans, view.begin); i < spans.length; i++) {
        const [span, left] = [spans[i], timeToPixel(spans[i].begin)];
        let length = timeToPixel(span.end) - left;
        for (; i + 1 < spans.length && spans[i + 1].kernel === span.kernel &&
               timeToPixel(spans[i + 1].end) < left + 1;
             i++) {
            length += spans[i + 1].length * scale;
        }
        if (left < width) {
            context.fillStyle = span.kernel < 0 ? TRANSFER_COLOUR : colours[span.kernel];
            context.globalAlpha = Math.min(1, Math.max(0.25, length));
            context.fillRect(left, top + 2, length > 5 ? length - 1 : Math.max(length, 1),
                             ROW_HEIGHT - 3);
        }
    }
    context.globalAlpha = 1;
}

function paintAxis(context, width) {
    const minTick = (view.end - view.begin) * 90 / (width - LABEL_WIDTH);
    const decade = 10 ** Math.floor(Math.log10(minTick));
    const tick = decade * [1, 2, 5, 10].find(factor => factor * decade >= minTick);
    const [unit, name] = view.end >= 1e9 ? [1e9, 's'] : [1e6, 'ms'];
    context.fillStyle = '#eef1f4';
    context.fillRect(0, 0, width, AXIS_HEIGHT);
    context.fillStyle = '#5a6575';
    for (let i = Math.ceil(view.begin / tick); i * tick < view.end; i++) {
        const x =
            LABEL_WIDTH + (i * tick - view.begin) / (view.end - view.begin) * (width - LABEL_WIDTH);
        context.fillRect(x, AXIS_HEIGHT - 5, 1, 5);
        context.fillText(`${Number((i * tick / unit).toPrecision(12))} ${name}`, x + 3,
                         AXIS_HEIGHT / 2);
    }
}

function describeSpan(trace, span) {
    const lines = [
        span.kernel < 0 ? `${formatBytes(span.bytes)} from rank ${span.track} to rank ${span.rank}`
                        : `${trace.kernels[span.kernel]} on ${
                              trace.workers[span.rank][span.track]} of rank ${span.rank}`,
        `${formatTime(span.length / 1e9)}, from ${formatTime(span.begin / 1e9)}`
    ];
    if (span.step >= 0) {
        lines.push(`operation ${span.operation}, step ${span.step}`);
    }
    if (span.operand) {
        lines.push(`tile (${span.row}, ${span.column}) of ${String.fromCharCode(span.operand)}`);
    }
    return lines.join('\n');
}

function setView(begin, length) {
    const duration = Math.min(Math.max(length, 100, view.runLength / 1e9), view.runLength);
    view.begin = Math.min(Math.max(begin, 0), view.runLength - duration);
    view.end = view.begin + duration;
    painters.forEach(paint => paint());
}

function zoomView(factor, anchor = (view.begin + view.end) / 2) {
    setView(anchor - (anchor - view.begin) * factor, (view.end - view.begin) * factor);
}

// Over the labels, the wheel keeps its default action of scrolling.
function addPanAndZoom(canvas) {
    canvas.addEventListener('wheel', event => {
        if (event.offsetX > LABEL_WIDTH) {
            event.preventDefault();
            zoomView(Math.exp(Math.sign(event.deltaY) / 4), pixelToTime(canvas, event.offsetX));
        }
    }, {passive: false});
    canvas.addEventListener('pointerdown', event => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener('pointermove', event => {
        if (event.buttons === 1) {
            setView(pixelToTime(canvas, LABEL_WIDTH - event.movementX), view.end - view.begin);
        }
    });
    canvas.addEventListener('dblclick', () => setView(0, view.runLength));
}

function addTimeline(parent, trace) {
    const tracks = buildTracks(trace);
    const colours = trace.kernels.map(getColour);
    const totalHeight = AXIS_HEIGHT + tracks.length * ROW_HEIGHT;
    const height = Math.min(totalHeight, MAX_HEIGHT);
    const box = addElement(parent, 'div', 'tracks');
    const inner = addElement(box, 'div');
    const canvas = addElement(inner, 'canvas');
    box.style.height = `${height}px`;
    inner.style.height = `${totalHeight}px`;
    const paint = () => {
        const context = resetCanvas(canvas, height);
        const first = Math.floor(box.scrollTop / ROW_HEIGHT);
        tracks.slice(first, first + Math.ceil(height / ROW_HEIGHT)).forEach((track, i) => {
            const top = AXIS_HEIGHT + (first + i) * ROW_HEIGHT - box.scrollTop;
            context.fillStyle = '#cfd5dc';
            context.fillRect(0, top, canvas.clientWidth, track.first ? 1 : 0);
            context.fillStyle = '#1c2330';
            context.fillText(track.first || i === 0 ? `rank ${track.rank}` : '', 4,
                             top + ROW_HEIGHT / 2 + 1, 52);
            context.fillText(track.label, 60, top + ROW_HEIGHT / 2 + 1, LABEL_WIDTH - 62);
            paintSpans(context, track.spans, colours, top, canvas.clientWidth);
        });
        paintAxis(context, canvas.clientWidth);
    };
    painters.push(paint);
    box.addEventListener('scroll', paint);
    addPanAndZoom(canvas);
    addTooltip(canvas, (x, y) => {
        const track = x > LABEL_WIDTH && y > AXIS_HEIGHT &&
                      tracks[Math.floor((y - AXIS_HEIGHT + box.scrollTop) / ROW_HEIGHT)];
        const span = track && track.spans[findFirstAfter(track.spans, pixelToTime(canvas, x - 1))];
        return span && span.begin <= pixelToTime(canvas, x + 1) ? describeSpan(trace, span) : '';
    });
}

// Even dimensions make the rows and odd ones the columns, as in the process grid.
function getGridPositions(trace) {
    const shape = trace.metrics.torus;
    const positions = [];
    trace.rankAt.forEach((rank, node) => {
        const coordinates = shape.map(
            (length, d) =>
                Math.floor(node / shape.slice(d + 1).reduce((x, y) => x * y, 1)) % length);
        const getCoordinate = dim => coordinates.reduceRight(
            (sum, coordinate, d) => d % 2 === dim ? sum * shape[d] + coordinate : sum, 0);
        positions[rank] = {coordinates, row: getCoordinate(0), column: getCoordinate(1)};
    });
    return positions;
}

// A link is a line from its sender. Each further pair of dimensions is rotated by an offset.
function makeRay(shape, positions, link) {
    const [from, to] = [positions[link.from], positions[link.to]];
    const d = from.coordinates.findIndex((coordinate, i) => coordinate !== to.coordinates[i]);
    const upwards = shape[d] === 2 ? to.coordinates[d] === 1
                                   : to.coordinates[d] === (from.coordinates[d] + 1) % shape[d];
    const quarterTurns =
        (d % 2 === 0 ? 1 : 0) + (upwards ? 0 : 2) + Math.floor(d / 2) / Math.ceil(shape.length / 2);
    return {
        link,
        x: from.column + 0.5,
        y: from.row + 0.5,
        dx: Math.cos(quarterTurns * Math.PI / 2),
        dy: Math.sin(quarterTurns * Math.PI / 2)
    };
}

const getHeatColour = fraction => `hsl(${50 - 60 * fraction}, 90%, ${80 - 45 * fraction}%)`;

function addTorus(parent, trace, maxLinkBytes) {
    const positions = getGridPositions(trace);
    const rays = trace.metrics.links.map(link => makeRay(trace.metrics.torus, positions, link));
    const [rows, columns] = ['row', 'column'].map(
        dim => 1 + positions.reduce((max, position) => Math.max(max, position[dim]), 0));
    const canvas = addElement(parent, 'canvas', 'torus');
    const getCellSize = () => Math.min(100, canvas.clientWidth / Math.max(rows, columns));
    const paint = () => {
        const size = getCellSize();
        const context = resetCanvas(canvas, rows * size);
        context.lineWidth = size / 5 / Math.ceil(trace.metrics.torus.length / 2);
        for (const {link, x, y, dx, dy} of rays) {
            context.strokeStyle = getHeatColour(link.bytes / maxLinkBytes);
            context.beginPath();
            context.moveTo(x * size, y * size);
            context.lineTo((x + 0.48 * dx) * size, (y + 0.48 * dy) * size);
            context.stroke();
        }
        context.textAlign = 'center';
        positions.forEach(({row, column}, rank) => {
            context.fillStyle = '#e1e5ea';
            context.beginPath();
            context.arc((column + 0.5) * size, (row + 0.5) * size, size / 5, 0, 2 * Math.PI);
            context.fill();
            context.fillStyle = '#1c2330';
            context.fillText(size > 35 ? rank : '', (column + 0.5) * size, (row + 0.5) * size + 1);
        });
    };
    new ResizeObserver(() => requestAnimationFrame(paint)).observe(parent);
    addTooltip(canvas, (x, y) => {
        const getDistance = ray => Math.hypot(ray.x + 0.35 * ray.dx - x / getCellSize(),
                                              ray.y + 0.35 * ray.dy - y / getCellSize());
        const [nearest] = rays.filter(ray => getDistance(ray) < 0.2)
                              .sort((first, second) => getDistance(first) - getDistance(second));
        return nearest ? `${formatBytes(nearest.link.bytes)} from rank ${
                             nearest.link.from} to rank ${nearest.link.to}`
                       : '';
    });
}

function addLegend(parent, entries) {
    entries.forEach(([name, colour]) => {
        const key = addElement(parent, 'span', 'key');
        addElement(key, 'i').style.background = colour;
        key.append(name);
    });
}

function addTimelines() {
    const controls = addElement(document.body, 'p');
    [['Zoom in', 0.5], ['Zoom out', 2], ['Whole run', 1e18]].forEach(([title, factor]) => {
        addElement(controls, 'button', '', title).addEventListener('click', () => zoomView(factor));
    });
    const kernels = [...new Set(traces.flatMap(trace => trace.kernels))].sort().slice(0, 24);
    addLegend(controls,
              [...kernels.map(name => [name, getColour(name)]), ['transfer', TRANSFER_COLOUR]]);
    addElement(controls, 'span', 'note',
               'The wheel zooms, or over the labels scrolls. Drag to pan.');
    const columns = addElement(document.body, 'div', 'columns');
    for (const trace of traces) {
        const section = addElement(columns, 'section');
        const {metrics} = trace;
        const remarks = (metrics.simulated ? ' (simulated)' : '') +
                        (metrics.cut_short ? ' (only the start of the run)' : '');
        addElement(section, 'h2', '', metrics.trace + remarks);
        addTimeline(section, trace);
        addElement(section, 'p', '', metrics.verdict);
    }
}

function addLinkLoads() {
    const maxLinkBytes = Math.max(1, ...traces.map(trace => trace.metrics.busiest_link_bytes));
    addElement(document.body, 'h2', '', 'Bytes on each outgoing link');
    addLegend(addElement(document.body, 'p'),
              [0, 0.25, 0.5, 0.75,
               1].map(fraction => [formatBytes(fraction * maxLinkBytes), getHeatColour(fraction)]));
    const columns = addElement(document.body, 'div', 'columns');
    for (const trace of traces) {
        const section = addElement(columns, 'section');
        addElement(section, 'h2', '', trace.metrics.trace);
        if (trace.metrics.torus) {
            addElement(section, 'p', 'note', `A ${trace.metrics.torus.join('x')} torus`);
            addTorus(section, trace, maxLinkBytes);
        } else {
            addElement(section, 'p', 'note',
                       'The trace does not specify a torus. Pass --torus to toroid report.');
        }
        const details = addElement(section, 'details');
        addElement(details, 'summary', '', 'Metrics for each rank');
        addTable(details,
                 [
                     ['Rank', (metrics, rank) => rank], ...TIME_COLUMNS,
                     ['Received', metrics => formatBytes(metrics.received_bytes)]
                 ],
                 trace.metrics.by_rank);
    }
}

addTable(document.body,
         [
             ['Trace', metrics => metrics.trace],
             ['Method', metrics => metrics.methods.join(', ')],
             ['Run', metrics => formatTime(metrics.seconds)],
             ...TIME_COLUMNS,
             ['Imbalance', metrics => formatPercent(metrics.imbalance)],
             ['Busiest link', metrics => formatBytes(metrics.busiest_link_bytes)],
         ],
         traces.map(trace => trace.metrics));
addTimelines();
addLinkLoads();
setView(0, view.runLength);
addEventListener('resize', () => zoomView(1));
